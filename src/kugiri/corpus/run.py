"""One run from inputs, through some work, to an output."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b
from itertools import chain, islice

from kugiri.corpus.journal import Entry, Journal, refusal
from kugiri.corpus.pools import Pool
from kugiri.corpus.tasks import Outcome, Work, attempt, unexpected
from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, KugiriWarning
from kugiri.formats import jsonl
from kugiri.formats.reading import Reader
from kugiri.formats.writing import Output

Item = tuple[tuple[str, str], Document | InputError]
"""A document's place and digest, and the document."""


class Run:
    """Writes each document's result in input order, and tells `report` of each: its error or None.

    If an earlier run with the same `settings` was cut short, this one goes on from there.
    """

    def __init__(
        self,
        reader: Reader,
        output: Output,
        settings: Mapping[str, str],
        report: Callable[[str | None], object],
    ) -> None:
        self.reader, self.output, self.settings, self.report = reader, output, settings, report
        self.done = self.failed = 0
        self.resumable = False
        """Whether an unfinished output is left for the next run."""
        self._journal: Journal | None = None

    def __call__(self, work: Work, pool: Pool | None = None, *, resume: bool = True) -> None:
        """Do the work: in the pool, or else one document at a time."""
        items = self._items()
        if self.output.stage:
            self._journal = Journal(self.output.stage, self.settings)
        refused = True
        try:
            if self._journal and resume:
                self._take_up(self._journal, items)
            refused = False
            if self._journal:
                self._journal.start()
            self.output.open()
            self._write(pool.map(work, items) if pool else _serial(work, items))
            # A run in which nothing worked leaves an earlier output alone.
            if self.output.count or not self.failed:
                self.output.finish()
            self.resumable = False
        finally:
            self.output.close()
            if self._journal:
                self._journal.close()
            if not (refused or self.resumable):
                self.output.discard()

    def _items(self) -> Iterator[Item]:
        for item in self.reader:
            digest = ""
            if self.output.stage and isinstance(item, Document):
                digest = blake2b(jsonl.dumps(item).encode(), digest_size=8).hexdigest()
            yield (self.reader.place, digest), item

    def _take_up(self, journal: Journal, items: Iterator[Item]) -> None:
        """Skip what the interrupted run finished, checking that it is still the same input."""
        for entry in journal.entries(self.output.holds):
            item = next(items, None)
            if item is None or item[0][1] != entry.digest:
                raise refusal("the input")
            if entry.mark is not None:
                self.output.replay(entry.mark)
            self._count(entry.error)
        if self.done:
            self.resumable = True
            message = f"resuming an interrupted run at document {self.done + 1:,}."
            warnings.warn(message, KugiriWarning, stacklevel=2)

    def _write(self, results: Iterator[tuple[tuple[str, str], Outcome]]) -> None:
        first = list(islice(results, self.output.lookahead))
        self.output.begin([doc for _, doc in first if isinstance(doc, Document)])
        for (place, digest), outcome in chain(first, results):
            mark = error = None
            if isinstance(outcome, Document):
                try:
                    mark = self.output.write(outcome)
                except InputError as problem:
                    outcome = problem
                except KugiriError:
                    self.resumable = False
                    raise
                except OSError:
                    raise
                except Exception as problem:
                    outcome = unexpected(outcome, problem)
            if isinstance(outcome, InputError):
                error = str(outcome)
                error = error if error.startswith(place) else f"{place}: {error}"
            if self._journal:
                self._journal.add(Entry(digest, mark, error))
                self.resumable = self.output.count > 0
            self._count(error)

    def _count(self, error: str | None) -> None:
        self.done += 1
        self.failed += error is not None
        self.report(error)


def _serial(work: Work, items: Iterator[Item]) -> Iterator[tuple[tuple[str, str], Outcome]]:
    for tag, item in items:
        yield tag, attempt(work, [item])[0] if isinstance(item, Document) else item
