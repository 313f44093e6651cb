"""`kugiri baseline`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from kugiri.cli import annotated as shared
from kugiri.cli.messages import figures, say
from kugiri.cli.options import Device
from kugiri.errors import KugiriError


def command(
    system: Annotated[
        Literal["segbot", "classifier", "two-stage"], Argument(help="Which system to train.")
    ],
    train: Annotated[list[str], Argument(help="Files or folders of annotated documents.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the result.")],
    dev: Annotated[
        list[str] | None,
        Option(
            metavar="INPUT",
            help="Documents that choose the best epoch. Two-stage: optional, and only scored.",
        ),
    ] = None,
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
    segmenter: Annotated[
        str | None,
        Option(metavar="NAME", help="Two-stage: the model that cuts raw text.  [default: en]"),
    ] = None,
    relation_map: Annotated[
        str | None,
        Option(metavar="gum|rst-dt|FILE", help="Two-stage: learn classes of relations."),
    ] = None,
    cost: Annotated[
        float | None, Option(metavar="C", help="Two-stage: the SVMs' C.  [default: 0.005]")
    ] = None,
    feature_share: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Two-stage: the share of features that --seed draws.  [default: 0.95]",
        ),
    ] = None,
    seed: int = 0,
    device: Device = "cpu",
    from_: shared.From = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Train SEGBOT, the one-segment classifier or the two-stage parser, to compare with.

    Run the result with `kugiri clinical --model FOLDER`, SEGBOT's with `kugiri segment`, or the
    two-stage parser's with `kugiri parse`.
    """
    from kugiri.baselines.config import Dictionaries
    from kugiri.extras import require

    options = _given(encoder=encoder, splitter=splitter, separate=separate, full_width=full_width)
    fitting = _given(epochs=epochs, rate=rate)
    words = _given(mecab=mecab, dictionary=dictionary, user_dictionary=user_dictionary or None)
    svm = _given(
        segmenter=segmenter, relation_map=relation_map, cost=cost, feature_share=feature_share
    )
    if system != "classifier":
        _refuse(options, "the classifier")
    if system == "two-stage":
        _refuse(fitting | words, "SEGBOT and the classifier")
    else:
        _refuse(svm, "the two-stage parser")
    dev = dev or []
    shared.protect([*train, *dev], output)
    if system == "two-stage":
        _two_stage(train, dev, output, from_, encoding, **svm, seed=seed, device=device)
        return
    if not dev:
        raise KugiriError(f"{system} needs --dev: notes that choose the best epoch.")
    if system == "classifier" and not encoder:
        raise KugiriError("the classifier needs --encoder: a BERT's name or folder.")
    if words:
        options["mecab"] = Dictionaries(dictionary, tuple(user_dictionary or ()))
    options |= fitting | {"seed": seed, "device": device, "report": _report}
    train_docs, dev_docs = (
        [doc for path in paths for doc in shared.annotated(path, from_, encoding)]
        for paths in (train, dev)
    )
    require("train", "Training", "torch", "transformers")
    from kugiri.baselines.training import train_classifier, train_segbot

    trainer = train_segbot if system == "segbot" else train_classifier
    trainer(train_docs, dev_docs, output, **{k: v for k, v in options.items() if v})


def _two_stage(
    train: list[str], dev: list[str], output: Path, format: str | None, encoding: str, **rest: Any
) -> None:
    from kugiri.baselines.two_stage.training import train_two_stage
    from kugiri.formats import read

    documents = partial(read, format=format, encoding=encoding, raw_text=True)
    model = train_two_stage(documents(train), output, dev=documents(dev) if dev else None, **rest)
    say(f"wrote {output}.")
    for name, scores in model.config.scores.items():
        say(f"{name}: {figures(scores)}")


def _given(**options: Any) -> dict[str, Any]:
    return {name: v for name, v in options.items() if v is not None and v is not False}


def _refuse(options: Mapping[str, Any], owner: str) -> None:
    for name in options:
        raise KugiriError(f"--{name.replace('_', '-')} is only for {owner}.")


def _report(epoch: int, scores: Mapping[str, float]) -> None:
    say(f"epoch {epoch}: {figures(scores)}")
