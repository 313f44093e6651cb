"""The pieces that an extract takes or leaves: a sentence's core, and its dispensable satellites.

A parser's labels are often wrong, so a satellite is dispensable only if its relation, its words
and its punctuation all say so. Whatever else a sentence holds is its core. That keeps same-unit
parts, attributions, conditions and restrictive clauses with what they belong to.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from kugiri.document import Document, Span
from kugiri.runtime.features import sentences_of

# Relations are matched by parts of their names, which GUM and RST-DT largely share.
_ADDS = re.compile("elaboration|restatement|background|example|definition|evidence", re.I)
_ADVERBIAL = re.compile("caus|result|reason|consequence|explanation|purpose-goal|^purpose$", re.I)
_LEADS = re.compile("concession|phatic|background", re.I)

_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nor|neither|nobody|nothing|nowhere|cannot|without|hardly|rarely"
    r"|seldom|few|only)\b|n['’]t\b",
    re.I,
)
_QUALIFIER = re.compile(
    r"\b(?:if|unless|until|when|whenever|except\w*|exclud\w+|provided|providing|assuming|suppos\w+"
    r"|pending|subject to|as long as|so long as|according|alleg\w+|reported\w*|claim\w*|sa(?:y|ys"
    r"|id)|think|thought|believ\w+|perhaps|maybe|possibl\w+|false\w*|untrue|wrong\w*|mistaken\w*"
    r"|incorrect\w*|myth|lie|hoax|den(?:y|ies|ied|ial)|disput\w+|refut\w+|disprov\w+|debunk\w+"
    r"|retract\w+|but)\b",
    re.I,
)
_ADVERBIAL_OPENING = re.compile(r"(?:because|in order to|so that)\b", re.I)
_LEADING_OPENING = re.compile(r"(?:although|though|while|even though|despite|you know)\b", re.I)
_ASIDE_OPENING = re.compile(
    r"(?:which|who|whose|where|including|such as|for example|for instance|especially|since|as"
    r"|with|\w+ing|\w+ed)\b|e\.g\.|i\.e\.",
    re.I,
)
_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"))
_BRACKETED = re.compile(r"(?:[(\[][^()\[\]]*[)\]][\s,;:.!?–-]*)+")


@dataclass(slots=True)
class Piece:
    """Segments that an extract takes together or not at all."""

    sentence: int
    segments: list[int] = field(default_factory=list)
    needs: set[int] = field(default_factory=set)
    """The pieces without which this one would mislead or not parse."""
    follows: set[int] = field(default_factory=set)
    """The pieces that it is a satellite of."""
    fragment: bool = False
    """Whether its sentence is a short heading, a date or the like, which says little alone."""


def make_pieces(doc: Document) -> tuple[list[Piece], list[int]]:
    """The pieces of a document in text order, and the piece of each segment."""
    starts = [start for start, _ in sentences_of(doc)]
    sentences = [bisect_right(starts, segment.start) for segment in doc.segments]
    negated = {n for n, text in zip(sentences, doc.segment_texts(), strict=True) if _denies(text)}
    loose: dict[int, list[int]] = {}
    for node in doc.tree:
        nucleus, relations = node.nuclearity.index("N"), node.child_relations
        for index, (start, end) in enumerate(node.children):
            # It must share a sentence with its neighbour on the nucleus's side.
            first, last = (start, end) if index < nucleus else (start - 1, end - 1)
            if node.nuclearity[index] == "S" and sentences[first] == sentences[last]:
                relation = relations[index] or ""
                denied = sentences[start] in negated
                if _dispensable(doc, (start, end), relation, index < nucleus, denied):
                    loose.setdefault(start, []).append(end)
    pieces: list[Piece] = []
    owners: list[int] = []
    inside: list[tuple[int, int]] = []
    for segment, sentence in enumerate(sentences):
        if not pieces or pieces[-1].sentence != sentence:
            inside = [(len(pieces), len(sentences))]
            pieces.append(Piece(sentence))
        while inside[-1][1] <= segment:
            inside.pop()
        for end in loose.get(segment, ()):
            pieces.append(Piece(sentence, needs={inside[-1][0]}))
            inside.append((len(pieces) - 1, end))
        owners.append(inside[-1][0])
        pieces[owners[-1]].segments.append(segment)
    return pieces, owners


def _denies(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _dispensable(doc: Document, span: Span, relation: str, leads: bool, negated: bool) -> bool:
    """Whether a satellite can leave its sentence, which is `negated` if it has any negation."""
    # Nested satellites of a very long sentence would otherwise be read over and over.
    if span[1] - span[0] > 12:
        return False
    text = doc.span_text(span)
    if _denies(text) or _QUALIFIER.search(text) or not _balanced(text):
        return False
    if leads:
        return bool(_LEADS.search(relation) and _LEADING_OPENING.match(text) and text[-1] == ",")
    adverbial = _ADVERBIAL.search(relation)
    if not adverbial and not _ADDS.search(relation):
        return False
    if _BRACKETED.fullmatch(text):
        return True
    set_off = doc.text[doc.segments[span[0] - 1].end - 1] in ",—–"
    if _ADVERBIAL_OPENING.match(text):
        # "We did not leave because it snowed" may well mean that we left.
        return bool(adverbial) and not negated
    return set_off and bool(_ASIDE_OPENING.match(text)) and not text[-1].isalnum()


def _balanced(text: str) -> bool:
    pairs = all(text.count(opening) == text.count(closing) for opening, closing in _PAIRS)
    return pairs and text.count('"') % 2 == 0
