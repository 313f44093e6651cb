"""Japanese clinical notes: their labels, their headings, and what to do with labelled notes."""

from kugiri.clinical.proportions import Shares, shares
from kugiri.clinical.selection import Filter

__all__ = ["Filter", "Shares", "shares"]
