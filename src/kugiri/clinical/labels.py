"""The roles, flags and certainty levels of Ando et al. (IPSJ SIG 2020-NL-246 No. 17)."""

from dataclasses import replace

from kugiri.document import Segment

CERTAINTIES = ("high", "middle", "low")
FLAGS = ("probable", "negated")

ROLE_CERTAINTY = {
    "description": "high",
    "action": "high",
    "others": "high",
    "result": "middle",
    "undefinable": "middle",
    "evaluation": "low",
    "diagnosis": "low",
    "plan": "low",
    "nonfact": "low",
}
ROLES = tuple(ROLE_CERTAINTY)


def certainty(role: str, probable: bool) -> str | None:
    """The role's level, or low for a hedged segment. None for a role outside the guideline."""
    level = ROLE_CERTAINTY.get(role)
    return "low" if level and probable else level


def with_labels(
    segment: Segment, role: str, chance: float, probable: float, negated: float
) -> Segment:
    """The segment with a predicted role, given its probability and that of each flag."""
    probabilities = {"role": chance, "probable": probable, "negated": negated}
    return replace(
        segment,
        role=role,
        probable=probable > 0.5,
        negated=negated > 0.5,
        certainty=certainty(role, probable > 0.5),
        probabilities={name: round(p, 4) for name, p in probabilities.items()},
    )
