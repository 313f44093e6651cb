"""A progress bar for a terminal, with each failed document reported above it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

from kugiri.cli.messages import say
from kugiri.formats.reading import Reader


@contextmanager
def progress(reader: Reader, *, to_stdout: bool) -> Iterator[Callable[[str | None], None]]:
    """Gives a function to call for each finished document, with its error or None."""
    # Results that scroll down the same screen are their own sign of progress.
    shown = sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty())
    with ExitStack() as stack:
        advance = _bar(reader, stack) if shown else None

        def report(error: str | None) -> None:
            if error:
                say(error)
            if advance:
                advance()

        yield report


def _bar(reader: Reader, stack: ExitStack) -> Callable[[], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    bar = Progress(
        BarColumn(),
        TaskProgressColumn(),
        "{task.description}",
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = stack.enter_context(bar).add_task("", total=reader.size())
    documents, start = count(1), time.monotonic()

    def advance() -> None:
        done = next(documents)
        rate = done / max(time.monotonic() - start, 1e-3)
        description = f"{done:,} documents, {rate:,.1f} a second"
        bar.update(task, completed=reader.position(), description=description)

    return advance
