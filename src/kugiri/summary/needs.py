"""What each piece of an extract must bring with it from other sentences."""

import re
from itertools import groupby

from kugiri.dependencies import heads
from kugiri.document import Document, Span
from kugiri.summary.pieces import Piece
from kugiri.tree import binarise

_BINDING = re.compile(
    "attribution|condition|contingency|hypothetical|otherwise|antithesis|question"
    "|same.?unit|disjunction",
    re.I,
)
"""Relations of which neither side is asserted without the other."""
_CONCEDES = re.compile("concession", re.I)

_POINTS_BACK = re.compile(
    r"\W*(?:that|these|those|such|but|yet|however|instead|otherwise|nor|neither|or|yes|no"
    r"|this(?! (?:paper|article|study|report|chapter|section|guide|week|month|year)\b))\b",
    re.I,
)
_TAKES_BACK = re.compile(
    r"\b(?:this|that|it|these|those|they|which|claims?|story|reports?|rumou?rs?)\b[^.!?]{0,40}?"
    r"(?:\b(?:false|untrue|wrong|incorrect|mistaken|myth|lie|hoax|nonsense|unfounded|baseless"
    r"|debunked|disproved|disproven|refuted|retracted|denied)\b"
    r"|(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:true|so|correct|the case|happen\w*)\b)"
    r"|\b(?:den(?:y|ies|ied)|disputes?|disputed|refutes?|refuted) (?:it|this|that|the)\b"
    r"|\bnone of (?:this|that|it)\b",
    re.I,
)
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d+[.)])(?:\s|$)")
_QUOTE_MARK = re.compile('["“”]')
_FULL_STOP = re.compile(r"[.!?]\W{0,3}$")


def add_needs(doc: Document, pieces: list[Piece], owners: list[int]) -> None:
    """Fill in how the pieces depend on each other, from the tree and from the wording."""
    _by_tree(binarise(doc), pieces, owners)
    _by_wording(doc, pieces)


def _by_tree(doc: Document, pieces: list[Piece], owners: list[int]) -> None:
    head = {span: owners[segment] for span, segment in heads(doc).items()}
    # Each subtree has at most one piece to answer to. That piece answers to the next one up, so
    # the links number about as many as the segments, however deep the tree is.
    needed: dict[Span, int] = {}
    followed: dict[Span, int] = {}
    for node in doc.tree:
        left, right = node.children
        binding = _BINDING.search(node.label)
        for child, other, role in zip((left, right), (right, left), node.nuclearity, strict=True):
            if binding or (role == "S" and _CONCEDES.search(node.label)):
                needed[child] = head[other]
            elif node.span in needed:
                needed[child] = needed[node.span]
            if role == "S":
                followed[child] = head[other]
            elif node.span in followed:
                followed[child] = followed[node.span]
    for span, target in needed.items():
        pieces[head[span]].needs.add(target)
    for span, target in followed.items():
        pieces[head[span]].follows.add(target)


def _by_wording(doc: Document, pieces: list[Piece]) -> None:
    """Links that the words and punctuation call for, whatever the parser made of them."""
    groups = [list(g) for _, g in groupby(range(len(pieces)), lambda index: pieces[index].sentence)]
    before = lead_in = None
    previous = ""
    quotation: list[int] = []
    for members in groups:
        core = members[0]
        segments = [segment for member in members for segment in pieces[member].segments]
        text = doc.span_text((min(segments), max(segments) + 1))
        pieces[core].fragment = len(text.split()) < (3 if _FULL_STOP.search(text) else 6)
        if before is not None:
            takes_back = _TAKES_BACK.search(text)
            runs_on = text[0].islower() and previous[-1] in ",;—"
            if takes_back or runs_on or _POINTS_BACK.match(text):
                pieces[core].needs.add(before)
            if takes_back:
                pieces[before].needs.update(members)
            # What follows "Never do this:" is not advice, and the colon needs something after it.
            if previous.endswith(":"):
                lead_in = before
                pieces[before].needs.add(core)
            elif not _LIST_ITEM.match(text):
                lead_in = None
            if lead_in is not None:
                pieces[core].needs.add(lead_in)
            gap = doc.segments[min(segments) - 1].end, doc.segments[min(segments)].start
            if doc.text.count("\n", *gap) > 1:
                quotation = []
        # Who is quoted is said in the sentence that opens a quotation or in the one that closes it.
        flips = len(_QUOTE_MARK.findall(text)) % 2
        if quotation and flips:
            for member in (*quotation, core):
                pieces[member].needs.update((quotation[0], core))
            quotation = []
        elif quotation or flips:
            quotation.append(core)
        before, previous = core, text
