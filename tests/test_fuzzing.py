"""Damaged files of every readable format: a sound document or an InputError, and nothing else."""

import os
import re
from dataclasses import replace
from random import Random

import pytest

import kugiri
from kugiri import Chunk, Document, InputError, Node, Segment
from kugiri.document import cut
from kugiri.formats import FORMATS, jsonl, rs3
from kugiri.validation import validate

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")

ROUNDS = int(os.environ.get("KUGIRI_FUZZ_ROUNDS", "250"))
SECRET = "Zyzzyva"
TEXT = f'{SECRET} left,\r\n{SECRET} 発熱 & {SECRET} "🎉".\n\n={SECRET} {SECRET};'
STARTS = [match.start() for match in re.finditer(f"=?{SECRET}", TEXT)]
SPANS = cut(TEXT, STARTS)
TREE = Document(
    TEXT,
    "tree",
    tuple(cut(TEXT, STARTS[3:4])),
    tuple(Segment(*span) for span in SPANS),
    (
        Node((0, 1, 4, 5), "SNS", relations=("cause", None, "means"), probability=0.5),
        Node((1, 2, 3, 4), "NNN", "same-unit"),
    ),
    extra={"ward": "3", "nested": {"a": [1]}},
)
NOTE = replace(
    TREE,
    id="note",
    tree=(),
    segments=tuple(
        Segment(*span, "plan", True, False, "low", probabilities={"role": 0.5}) for span in SPANS
    ),
)
CHUNKED = replace(TREE, id="chunked", chunks=(Chunk(0, len(TEXT), headings=("a",)),))
SIGNALS = (
    '<secedges><secedge id="1-2" source="1" target="2" relname="cause"/></secedges><signals>'
    '<signal source="1-2" type="dm" subtype="dm" tokens="1,2"/>'
    '<signal source="5" type="dm" subtype="dm" tokens="3"/></signals></body>'
)
SCRAPS = [
    *"0123456789()<>[]{}\"',;:#&\t\n\r \0\x0c\x85\u2028\ufeff²٣①\udcff",
    *("", "-1", "1e999", "1.5", "9" * 5000, "9" * 25, "nan", "NaN", "null", "true", "[]", "{}"),
    *('""', '" "', "[[0,1]]", '{"a":1}', "[" * 600 + "]" * 600, "\\ud800", "&#0;", "&#10;", "&x;"),
    *("span", "multinuc", "Root", "Nucleus", "Satellite", "_m", "_!", "<P>", "ROOT", "N", "S"),
    *("rst", "extra", "text", "id", "segment", "group", "T1", "probable", "# newdoc", "spacing"),
]
CELLS = ['"{""text"":null}"', '"{""a"":""\\ud800""}"', '"[[1,2]]"', '"{""rst"":{""signals"":1}}"']
WRITERS = [name for name, format in FORMATS.items() if not format.standoff]
PIECE = re.compile(r"\w+|\W")


def damage(source, random):
    """A few edits of one kind each: to a line, to a word or sign, or to the end."""
    for _ in range(random.choice([1, 1, 2, 3])):
        parts = source.splitlines(True) if random.random() < 0.2 else PIECE.findall(source)
        if not parts:
            break
        # The text itself stays out of the places for names, which a message may repeat.
        movable = [part for part in parts if SECRET not in part or "\n" in part] or [""]
        numbers = [index for index, part in enumerate(parts) if part.isdigit()]
        at = random.randrange(len(parts))
        match random.randrange(10):
            case 0 | 1 if numbers:
                parts[random.choice(numbers)] = str(random.randrange(12))
            case 2 if numbers:
                parts[random.choice(numbers)] = random.choice(SCRAPS)
            case 3:
                del parts[at : at + random.choice([1, 1, 4, 10_000])]
            case 4:
                parts.insert(at, random.choice(movable))
            case 5:
                parts[at] = random.choice(movable)
            case 6:
                parts.insert(at, random.choice(SCRAPS))
            case 7 if ends := [index for index, part in enumerate(parts) if part == "\r"]:
                parts.insert(random.choice(ends), random.choice(CELLS + SCRAPS[-40:]))
            case _:
                parts[at] = random.choice(SCRAPS)
        source = "".join(parts)
    return source


def sound_files(name, path):
    sources = []
    for docs in [TREE, NOTE, *[[TREE, NOTE], CHUNKED] * FORMATS[name].many]:
        kugiri.write(docs, path)
        sources.append(path.read_bytes().decode())
    if name == "rs4":
        return [source.replace("</body>", SIGNALS) for source in sources]
    if name == "jsonl":
        sources.append(jsonl.dumps(rs3.loads(rs3.dumps(TREE).replace("</body>", SIGNALS))))
    return sources


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.readable])
def test_a_damaged_file_gives_sound_documents_or_an_error_that_names_it(name, tmp_path):
    path = tmp_path / f"damaged{FORMATS[name].extensions[0]}"
    sources, random = sound_files(name, path), Random(name)
    read = refused = 0
    for _ in range(ROUNDS):
        source = damage(random.choice(sources), random)
        path.write_bytes(source.encode(errors="surrogateescape"))
        errors = []
        for doc in kugiri.read(path, on_error=errors.append):
            validate(doc)
            read += 1
            # What is let in must not break a writer either.
            try:
                kugiri.write(doc, os.devnull, format=random.choice(WRITERS))
            except InputError:
                refused += 1
        for message in map(str, errors):
            assert message.startswith(str(path))
            assert SECRET not in re.sub(r"document (['\"]).*\1", "", message)
            refused += 1
    assert read and refused
