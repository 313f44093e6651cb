"""The one way to write a command that turns documents into documents.

    @batch_command(model="en")
    def command(batch: Batch, keep_segments: KeepSegments = False) -> None:
        model = batch.load("trees")
        batch.run(partial(model, keep_segments=keep_segments), annotation=kept(keep_segments))

The command gets the inputs and every shared option, beside its own.
"""

import inspect
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import typer

from kugiri.cli import options
from kugiri.cli.messages import say
from kugiri.document import Document
from kugiri.errors import KugiriError, ModelError
from kugiri.runtime.cores import cores, default_threads

if TYPE_CHECKING:
    from kugiri.corpus.pools import Pool
    from kugiri.corpus.tasks import Work
    from kugiri.formats.table import Format
    from kugiri.runtime.config import ModelConfig
    from kugiri.runtime.model import Model

_MODEL_OPTIONS = ("model", "device", "workers", "scheduler")
_NEEDS = {"trees": ("relations", "RST trees"), "roles": ("roles", "clinical roles")}


def kept(segments: bool = False, sentences: bool = False) -> list[str]:
    """The layers to read for `--keep-segments` and `--keep-sentences`."""
    return ["segments"] * segments + ["sentences"] * sentences


@dataclass
class Batch:
    """The shared options of one command line, and the run that they describe."""

    inputs: options.Inputs = None
    output: options.Output = None
    to: options.To = None
    model: options.ModelNames = field(default_factory=list)
    from_: options.From = None
    encoding: options.Encoding = "utf-8"
    text_column: options.TextColumn = None
    id_column: options.IdColumn = None
    raw_text: options.RawText = False
    device: options.Device = "cpu"
    workers: options.Workers = 1
    scheduler: options.Scheduler = None
    resume: options.Resume = True
    settings: dict[str, str] = field(default_factory=dict, init=False)
    """What must be the same for an interrupted run to go on, by the name that a refusal gives."""

    def __post_init__(self) -> None:
        if self.workers > 1 and self.scheduler:
            raise KugiriError("give --workers or --scheduler. A cluster has its own workers.")
        if not self.inputs and sys.stdin.isatty():
            raise KugiriError("no input. Name a file or a folder, or - to type the text.")

    @property
    def threads(self) -> int | None:
        """The threads for each copy of the model, so that together they fill the cores once."""
        if self.scheduler:
            return 1
        return max(1, cores() // self.workers) if self.workers > 1 else None

    def load(self, needs: Literal["trees", "roles"] | None = None, **decoding: bool) -> Model:
        """The model of `--model`, which must be able to give what the command `needs`."""
        from kugiri.baselines import is_baseline
        from kugiri.formats.sources import existing
        from kugiri.runtime import folder
        from kugiri.runtime.model import load

        # Loading may spend minutes on a download and a build, so quick checks come before it.
        for given in self.inputs or ():
            if given != "-":
                existing(Path(given))
        if needs and not is_baseline(self.model[0]):
            _check_fit(folder.read_config(folder.stored(self.model[0])), needs)
        model = load(self.model, device=self.device, threads=self.threads, **decoding)
        if needs:
            _check_fit(model.config, needs)
        # Only a run with -o can resume, and the hash reads every weight.
        if self.output:
            self.settings["the model"] = model.fingerprint
        return model

    def run(
        self,
        work: Work,
        *,
        annotation: bool | Collection[str] = False,
        view: Callable[[Document], str] | None = None,
    ) -> None:
        """Apply `work` to every input and write the results. Exits with 1 if any document fails.

        `work` must pickle, as a `partial` of a model or of a module's function does. `annotation`
        is as in `kugiri.stream`. `view` stands in for the terminal view.
        """
        from kugiri.cli.progress import progress
        from kugiri.corpus.run import Run
        from kugiri.formats.options import ReadOptions, layers
        from kugiri.formats.reading import Reader
        from kugiri.formats.sources import find
        from kugiri.formats.writing import make_output, writing_to

        reading = ReadOptions(
            self.from_,
            self.encoding,
            self.text_column,
            self.id_column,
            layers(annotation),
            self.raw_text,
        )
        path = None if self.output == Path("-") else self.output
        format = self._format(path, view)
        inputs = find(self.inputs or ["-"], reading)
        reader, output = Reader(inputs, reading), make_output(path, format, inputs)
        settings = self.settings | {"--to": format.name, "--device": self.device}
        if path:
            from importlib.metadata import version

            settings["the version of Kugiri"] = version("kugiri")
        with self._pool() as pool, progress(reader, to_stdout=path is None) as report:
            run = Run(reader, output, settings, report)
            try:
                with writing_to(path):
                    run(work, pool, resume=self.resume)
            finally:
                if run.resumable:
                    say(
                        f"stopped after document {run.done:,}. The same command goes on from "
                        f"there; until then the results wait in {output.stage}."
                    )
        if run.failed:
            if run.done > 1:
                say(f"{run.failed:,} of {run.done:,} documents failed.")
            raise typer.Exit(1)

    def _format(self, path: Path | None, view: Callable[[Document], str] | None) -> Format:
        from kugiri.formats.table import FORMATS
        from kugiri.formats.writing import choose_format

        format = choose_format(self.to, path)
        # Whoever analyses a text and asks for `-o result.txt` wants the result, not the text.
        if format.name == "text" and self.model and not self.to:
            format = FORMATS["terminal"]
        if format.name == "terminal" and (view or path is None):
            from kugiri.views.terminal import render_for

            return replace(format, dumps=view or partial(render_for, stream=sys.stdout))
        return format

    def _pool(self) -> AbstractContextManager[Pool | None]:
        from kugiri.corpus import pools

        if self.scheduler:
            return pools.cluster(self.scheduler)
        if not self.model:
            return nullcontext()
        if self.workers == 1:
            return pools.threads(default_threads())
        if self.workers > cores():
            say(f"warning: --workers is held to {cores()}, the number of cores.")
        return pools.processes(min(self.workers, cores()))


def batch_command(*, model: str | None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the shared options, as a `Batch` in its first parameter.

    `model` is the default of `--model`, or None for a command that runs no model.
    """

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        shared = dict(inspect.signature(Batch).parameters)
        shared["model"] = shared["model"].replace(default=[model])
        shared = {name: p for name, p in shared.items() if model or name not in _MODEL_OPTIONS}
        _, *own = inspect.signature(function, eval_str=True).parameters.values()

        def command(**values: Any) -> None:
            batch = Batch(**{name: values.pop(name) for name in shared})
            batch.settings["the command"] = function.__module__
            for name, value in values.items():
                batch.settings[f"--{name.replace('_', '-')}"] = _setting(value)
            function(batch, **values)

        inputs, *rest = shared.values()
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (inputs, *own, *rest)]
        command.__dict__["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        command.__doc__ = function.__doc__
        return command

    return decorate


def _check_fit(config: ModelConfig, needs: str) -> None:
    from kugiri.runtime import folder

    labels, what = _NEEDS[needs]
    if getattr(config, labels):
        return
    fit = [n for n, path in folder.shipped().items() if getattr(folder.read_config(path), labels)]
    remedy = f"Use --model {' or '.join(fit)}" if fit else "Use a model that does"
    command = "parse" if config.relations else "clinical" if config.roles else "segment"
    raise ModelError(
        f"the model {config.name} gives no {what}. {remedy}, or run `kugiri {command}` with this "
        "one."
    )


def _setting(value: object) -> str:
    """An option's value, or the content of the file that it names."""
    from hashlib import file_digest
    from os.path import isfile

    if isinstance(value, str | Path) and isfile(value):  # noqa: PTH113, which takes any string
        with Path(value).open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    return repr(value)
