"""What a model folder says about itself: `model.json`, and the card that is written from it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from kugiri.document import Document
from kugiri.runtime import folder, integrity
from kugiri.runtime.config import FORMAT_VERSION, ModelConfig
from kugiri.runtime.model import load
from kugiri.scoring import score

_MEASURES = {
    "seg": "Segment starts, F1",
    "span": "Span",
    "nuc": "Nuc",
    "rel": "Rel",
    "full": "Full",
    "cut": "Cuts inside sentences, F1",
    "role_weighted": "Role, weighted F1",
    "certainty_accuracy": "Certainty, accuracy",
    "probable_f1": "Probable, F1",
    "negated_f1": "Negated, F1",
}


def add_scores(target: Path, corpora: Mapping[str, Sequence[Document]]) -> None:
    """Score the folder's model from text on each named corpus, and put that in its card."""
    model = load(target)
    scores = dict(model.config.scores)
    for name, gold in corpora.items():
        figures = score(gold, model.pipe(gold), resamples=0).figures
        scores[name] = {key: round(figures[key], 1) for key in _MEASURES if key in figures}
    write(msgspec.structs.replace(model.config, scores=scores), target)


def write(config: ModelConfig, target: Path) -> None:
    """Write the configuration and the card, once the other files are in place."""
    checksums = integrity.checksums(target, config)
    config = msgspec.structs.replace(config, format_version=FORMAT_VERSION, checksums=checksums)
    (target / folder.CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
    facts = {
        "encoder": config.encoder,
        "scripts": ", ".join(config.scripts),
        "relations": ", ".join(sorted({relation for _, relation in config.relations})),
        "roles": ", ".join(config.roles),
        **config.training,
    }
    sections = {
        **config.about,
        "Scores": _table(config.scores),
        "Training": "\n".join(f"- {k.replace('_', ' ')}: {v}" for k, v in facts.items() if v),
    }
    text = "".join(f"\n## {title}\n\n{body.strip()}\n" for title, body in sections.items())
    (target / folder.CARD).write_text(f"# {config.name}\n{text}", encoding="utf-8")


def _table(scores: Mapping[str, Mapping[str, float]]) -> str:
    rows = [["", *scores], ["---"] * (1 + len(scores))]
    for key, name in _MEASURES.items():
        if any(key in figures for figures in scores.values()):
            rows.append([name, *(str(figures.get(key, "")) for figures in scores.values())])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    method = "Of the int8 model in this folder, from text. Trees are scored by original Parseval."
    return f"{method} The dev data chose the epoch.\n\n{table}"
