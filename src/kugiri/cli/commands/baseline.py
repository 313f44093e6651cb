"""`kugiri baseline`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from kugiri.cli import annotated as shared
from kugiri.cli.messages import say
from kugiri.cli.options import Device
from kugiri.errors import KugiriError


def command(
    system: Annotated[Literal["segbot", "classifier"], Argument(help="Which system to train.")],
    train: Annotated[list[str], Argument(help="Files or folders of annotated notes.")],
    dev: Annotated[list[str], Option(metavar="INPUT", help="Notes that choose the best epoch.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the result.")],
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Classifier: a BERT's name or folder.")
    ] = None,
    splitter: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Classifier: what cuts raw text for it: punct (the default), punct-verb or a "
            "SEGBOT folder.",
        ),
    ] = None,
    separate: Annotated[
        bool, Option("--separate", help="Classifier: a network for each label, as in the paper.")
    ] = False,
    full_width: Annotated[
        bool, Option("--full-width", help="Classifier: make every character full-width.")
    ] = False,
    mecab: Annotated[
        bool,
        Option("--mecab", help="Classifier: cut into words first. Naming a dictionary implies it."),
    ] = False,
    dictionary: Annotated[
        str | None,
        Option(metavar="FOLDER", help="MeCab's system dictionary.  [default: unidic-lite]"),
    ] = None,
    user_dictionary: Annotated[
        list[str] | None, Option(metavar="FILE", help="A compiled MeCab user dictionary.")
    ] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="By default 12 for SEGBOT and 3 for the classifier.")
    ] = None,
    rate: Annotated[float | None, Option(min=0, help="The peak learning rate.")] = None,
    seed: int = 0,
    device: Device = "cpu",
    from_: shared.From = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Train SEGBOT or the one-segment classifier, to compare with.

    Run the result with `kugiri clinical --model FOLDER`, or SEGBOT's with `kugiri segment`.
    """
    from kugiri.baselines.config import Dictionaries, require

    options: dict[str, Any] = {
        "encoder": encoder,
        "splitter": splitter,
        "separate": separate,
        "full_width": full_width,
    }
    if system == "segbot" and (unused := [name for name, value in options.items() if value]):
        raise KugiriError(f"--{unused[0].replace('_', '-')} is only for the classifier.")
    if system == "classifier" and not encoder:
        raise KugiriError("the classifier needs --encoder: a BERT's name or folder.")
    if mecab or dictionary or user_dictionary:
        options["mecab"] = Dictionaries(dictionary, tuple(user_dictionary or ()))
    options |= {"epochs": epochs, "rate": rate, "seed": seed, "device": device, "report": _report}
    shared.protect([*train, *dev], output)
    train_docs, dev_docs = (
        [doc for path in paths for doc in shared.annotated(path, from_, encoding)]
        for paths in (train, dev)
    )
    require("train", "torch", "transformers")
    from kugiri.baselines.training import train_classifier, train_segbot

    trainer = train_segbot if system == "segbot" else train_classifier
    trainer(train_docs, dev_docs, output, **{k: v for k, v in options.items() if v})


def _report(epoch: int, figures: Mapping[str, float]) -> None:
    say(f"epoch {epoch}: " + ", ".join(f"{name} {value:.1f}" for name, value in figures.items()))
