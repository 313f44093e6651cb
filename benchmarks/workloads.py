"""What `speed.py` and `rates.py` time: the inputs, and each command beside its Python call."""

import re
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path

import kugiri
from kugiri import Document
from kugiri.agreement import agree
from kugiri.clinical import shares
from kugiri.gum import read_gum
from kugiri.runtime.folder import shipped

SIZES = SENTENCE, ARTICLE, CORPUS, TENTH, BOOK = "Sentence", "Article", "Corpus", "Tenth", "Book"
BOOK_WORDS = 150_000
BOOK_CHARACTERS = 250_000
"""About as many words of Japanese."""

Texts = dict[str, list[Document]]
"""The documents of each of the `SIZES`."""

loaded = cache(kugiri.load)


def arguments(description: str) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("gum", type=Path, metavar="GUM")
    parser.add_argument("notes", type=Path, metavar="NOTES")
    parser.add_argument("--fill", type=Path, metavar="PAGE", help="also put the tables in a page")
    return parser


def words(docs: Sequence[Document]) -> int:
    return sum(len(doc.text.split()) for doc in docs)


def characters(docs: Sequence[Document]) -> int:
    return sum(len(doc.text) for doc in docs)


def english(gum: Path) -> Texts:
    book = "\n\n".join(doc.text for doc in read_gum(gum, "train"))
    ends = [word.end() for word in re.finditer(r"\S+", book)][:BOOK_WORDS]
    sentence = "The ferry stayed in port because the wind had not dropped."
    return _texts(sentence, read_gum(gum, "test"), book[: ends[-1]], ends[len(ends) // 10 - 1])


def japanese(data: Path) -> Texts:
    notes = [*kugiri.read(data / "test.jsonl"), *kugiri.read(data / "dev-physicians.jsonl")]
    book = "\n\n".join(doc.text for doc in kugiri.read(data / "unlabelled.jsonl"))[:BOOK_CHARACTERS]
    return _texts("肺炎を疑い、抗菌薬を開始した。", notes, book, len(book) // 10)


def _texts(sentence: str, corpus: Sequence[Document], book: str, tenth: int) -> Texts:
    bare = [Document(doc.text, doc.id) for doc in corpus]
    texts = {SENTENCE: sentence, TENTH: book[:tenth], BOOK: book}
    single = {size: [Document(text, size)] for size, text in texts.items()}
    return single | {ARTICLE: bare[:1], CORPUS: bare}


@dataclass
class Input:
    """Documents, and a folder that holds them in each form that a command reads."""

    docs: list[Document]
    model: str
    folder: Path
    outputs: dict[tuple[str, bool], list[Document]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True)
        kugiri.write(self.docs, self.folder / "texts", format="text")

    def analyse(self, model: str, segment_only: bool = False) -> list[Document]:
        """Run a model, and keep its output for the jobs that start from it."""
        docs = list(loaded(model).pipe(self.docs, segment_only=segment_only))
        self.outputs[model, segment_only] = docs
        return docs

    @cached_property
    def analysed(self) -> list[Document]:
        """The model's output. Reading this also writes the files that hold it."""
        docs = self.outputs.get((self.model, False)) or self.analyse(self.model)
        kugiri.write(docs, self.folder / "analysed.jsonl")
        if loaded(self.model).config.relations:
            kugiri.write(docs, self.folder / "trees", format="rs3")
        return docs


@dataclass(frozen=True)
class Job:
    """A command line, run in an input's folder, and the call that does the same work."""

    name: str
    arguments: str
    call: Callable[[Input], object]
    model: str | None = None
    """The model that it runs. A job without one starts from analysed documents."""
    japanese: bool = False
    sizes: Sequence[str] = SIZES


def jobs() -> list[Job]:
    """Every command but those that train."""
    large = [_analysis("parse", "en-large", SIZES[:3])] if "en-large" in shipped() else []
    both = "analysed.jsonl analysed.jsonl"
    return [
        _analysis("parse", "en"),
        *large,
        _analysis("segment", "en"),
        _analysis("clinical", "ja-clinical"),
        *map(_conversion, ("rs3", "terminal", "html", "svg")),
        Job(
            "convert from rs3",
            "convert trees --to jsonl",
            lambda i: kugiri.read(i.folder / "trees"),
        ),
        Job("score", f"score {both}", lambda i: kugiri.score(i.analysed, i.analysed)),
        Job("agree", f"agree {both} --to jsonl", lambda i: list(agree([i.analysed] * 2))),
        Job(
            "chunk",
            "chunk analysed.jsonl --max-chars 1000 --to jsonl",
            lambda i: [kugiri.chunk(doc, max_chars=1000) for doc in i.analysed],
        ),
        Job(
            "summarize",
            "summarize analysed.jsonl --to jsonl",
            lambda i: [kugiri.summarize(doc) for doc in i.analysed],
        ),
        Job("shares", "shares analysed.jsonl", lambda i: shares(i.analysed), japanese=True),
    ]


def _analysis(command: str, model: str, sizes: Sequence[str] = SIZES) -> Job:
    call = partial(Input.analyse, model=model, segment_only=command == "segment")
    arguments = f"{command} texts --model {model} --to jsonl"
    return Job(f"{command}, {model}", arguments, call, model, command == "clinical", sizes)


def _conversion(format: str) -> Job:
    def call(input: Input) -> None:
        kugiri.write(input.analysed, input.folder / f"out-{format}", format=format)

    arguments = f"convert analysed.jsonl --to {format} -o out-{format}"
    return Job(f"convert to {format}", arguments, call)
