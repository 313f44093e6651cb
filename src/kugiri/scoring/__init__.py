"""Scores of predicted documents against gold ones."""

from kugiri.scoring.corpus import score
from kugiri.scoring.parseval import match_nodes
from kugiri.scoring.result import Difference, LabelScore, Scores

__all__ = ["Difference", "LabelScore", "Scores", "match_nodes", "score"]
