"""The roles, flags and certainty levels of Ando et al. (IPSJ SIG 2020-NL-246 No. 17)."""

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
