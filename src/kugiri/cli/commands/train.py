"""`kugiri train`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from kugiri.cli import annotated as shared
from kugiri.cli.messages import figures, say
from kugiri.cli.options import IdColumn, TextColumn
from kugiri.document import Document
from kugiri.errors import KugiriError

if TYPE_CHECKING:
    from kugiri.training.loop import Progress


def command(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT", help="Files or folders of annotated documents.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    dev: Annotated[
        list[str] | None,
        Option(metavar="INPUT", help="Chooses the best epoch. By default a tenth of the inputs."),
    ] = None,
    pretrain: Annotated[
        list[str] | None,
        Option(metavar="INPUT", help="Silver trees or forests to learn first, of any size."),
    ] = None,
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="NAME", help="A shipped model or a folder, to fine-tune."),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face encoder's name or folder, to start afresh."),
    ] = None,
    layers: Annotated[
        int | None, Option(metavar="N", help="Keep only the encoder's lowest N layers.")
    ] = None,
    lora: Annotated[
        int | None, Option(metavar="RANK", help="Train adapters, not the whole encoder.")
    ] = None,
    adapter: Annotated[
        bool, Option("--adapter", help="With --lora, store only the adapters and the heads.")
    ] = False,
    decoder: Annotated[
        str | None, Option(metavar="top-down|shift-reduce", help="By default top-down.")
    ] = None,
    relation_map: Annotated[
        str | None,
        Option(metavar="gum|rst-dt|FILE", help="Learn classes of relations, as in `kugiri score`."),
    ] = None,
    epochs: int = 10,
    batch: Annotated[
        int | None, Option(metavar="N", help="The documents of a step. By default about a page.")
    ] = None,
    encoder_rate: Annotated[float | None, Option(help="The encoder's peak learning rate.")] = None,
    head_rate: Annotated[float | None, Option(help="That of the rest.")] = None,
    pretrain_epochs: int = 5,
    pretrain_batch: Annotated[
        int | None, Option(metavar="N", help="As --batch. On a GPU, try 16.")
    ] = None,
    pretrain_rate: Annotated[float | None, Option(help="As --encoder-rate.")] = None,
    pretrain_share: Annotated[
        float, Option(help="The share of the pre-trained weights in the result. Try 0.5.")
    ] = 0.0,
    dropped_subwords: Annotated[float, Option(help="The share hidden at each step.")] = 0.0,
    width: Annotated[int, Option(help="The size of a segment's vector.")] = 384,
    seed: int = 0,
    device: Annotated[
        str | None, Option(metavar="NAME", help="A torch device. By default the GPU, if any.")
    ] = None,
    from_: shared.From = None,
    encoding: shared.Encoding = "utf-8",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Train a model, or fine-tune one, and write a model folder.

    A .txt beside a tree file gives its text as people wrote it. After an interruption, the same
    command goes on from the last checkpoint.
    """
    from kugiri.formats import stream
    from kugiri.training import train

    if (model is None) == (encoder is None):
        raise KugiriError("give either --model, to fine-tune, or --encoder, to start afresh.")
    shared.protect([*inputs, *(dev or []), *(pretrain or [])], output)

    def documents(paths: list[str]) -> Iterator[Document]:
        return stream(
            paths,
            format=from_,
            encoding=encoding,
            text_column=text_column,
            id_column=id_column,
            raw_text=True,
        )

    with _progress() as report:
        trained = train(
            documents(inputs),
            output,
            dev=documents(dev) if dev else None,
            pretrain=documents(pretrain) if pretrain else None,
            relation_map=relation_map,
            report=report,
            base=model,
            encoder=encoder,
            layers=layers,
            lora=lora,
            adapter=adapter,
            decoder=decoder,
            epochs=epochs,
            batch=batch,
            pretrain_epochs=pretrain_epochs,
            pretrain_batch=pretrain_batch,
            pretrain_rate=pretrain_rate,
            pretrain_share=pretrain_share,
            encoder_rate=encoder_rate,
            head_rate=head_rate,
            dropped_subwords=dropped_subwords,
            width=width,
            seed=seed,
            device=device,
        )
    say(f"wrote {output}. The exported model on dev: {figures(trained.config.scores['dev'])}")


@contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("loading", total=None)

        def report(at: Progress) -> None:
            epoch = f"{'pre-training ' * at.pretraining}epoch {at.epoch}"
            done = at.step == at.steps and not at.pretraining
            doing = "exporting" if done else f"{epoch}, loss {at.loss:.2f}"
            bar.update(task, completed=at.step, total=at.steps, description=doing)
            if at.dev:
                say(f"{epoch}, dev: {figures(at.dev)}")

        yield report
