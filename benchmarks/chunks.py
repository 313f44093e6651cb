"""How many gold subtrees each chunker cuts, of those that would have fitted in one chunk."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

import semchunk
from gum_trees import arguments, gold_and_predicted, ratio_interval
from langchain_text_splitters import RecursiveCharacterTextSplitter

import kugiri
from kugiri import Document
from kugiri.chunking import Budget, split
from kugiri.tree import binarise

Chunker = Callable[[Document, int], list[int]]
"""From a parsed document and a budget in characters to the start of each chunk."""


def langchain(**settings: object) -> Chunker:
    def starts(doc: Document, budget: int) -> list[int]:
        splitter = RecursiveCharacterTextSplitter(chunk_size=budget, chunk_overlap=0, **settings)
        return locate(doc.text, splitter.split_text(doc.text))

    return starts


def locate(text: str, chunks: Iterable[str]) -> list[int]:
    starts, done = [], 0
    for chunk in chunks:
        starts.append(text.index(chunk, done))
        done = starts[-1] + len(chunk)
    return starts


CHUNKERS: dict[str, Chunker] = {
    "Kugiri": lambda doc, budget: [c.start for c in kugiri.chunk(doc, max_chars=budget)],
    "LangChain": langchain(),
    "LangChain, with sentences": langchain(
        separators=["\n\n", "\n", ". ", "? ", "! ", " ", ""], keep_separator="end"
    ),
    "semchunk": lambda doc, budget: locate(doc.text, semchunk.chunk(doc.text, budget, len)),
    "Kugiri, layout only": lambda doc, budget: [
        c.start for c in split(Document(doc.text), Budget(budget))
    ],
}


def subtrees_cut(gold: Document, starts: list[int], budget: int) -> int:
    """The inner nodes of the binary tree that are within the budget and lie in several chunks."""
    count = 0
    for node in binarise(gold).tree:
        start, end = gold.segments[node.span[0]].start, gold.segments[node.span[1] - 1].end
        whole = bisect_right(starts, start) == bisect_right(starts, end - 1)
        count += end - start <= budget and not whole
    return count


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--budgets", type=int, nargs="+", default=[250, 500, 1000, 2000])
    options = parser.parse_args()
    gold, predicted = gold_and_predicted(options)
    print("| Budget | Chunker | Chunks | Subtrees cut | Kugiri's share of that (95% interval) |")
    print("|---|---|---|---|---|")
    for budget in options.budgets:
        ours: list[int] = []
        for name, chunker in CHUNKERS.items():
            starts = [chunker(doc, budget) for doc in predicted]
            cuts = [subtrees_cut(*pair, budget) for pair in zip(gold, starts, strict=True)]
            share = ""
            if ours:
                low, high = ratio_interval(ours, cuts)
                share = f"{sum(ours) / sum(cuts):.2f} ({low:.2f} to {high:.2f})"
            ours = ours or cuts
            print(f"| {budget} | {name} | {sum(map(len, starts))} | {sum(cuts)} | {share} |")


if __name__ == "__main__":
    main()
