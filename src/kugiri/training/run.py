"""One training run, from checked data to a scored model folder."""

from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import structs

from kugiri.errors import KugiriError
from kugiri.runtime import folder
from kugiri.runtime.model import Model, load
from kugiri.training import card
from kugiri.training.adapter import save_adapter
from kugiri.training.data import Data
from kugiri.training.export import save_network
from kugiri.training.learning import CHECKPOINT, PRETRAINING_CHECKPOINT, Learnt, learn
from kugiri.training.loop import Progress
from kugiri.training.settings import Settings


def run(
    data: Data,
    target: Path,
    settings: Settings,
    about: Mapping[str, str],
    report: Callable[[Progress], None],
) -> Model:
    """Train, export, and score what was exported. The checkpoints go last of all."""
    checkpoints = [target / PRETRAINING_CHECKPOINT, target / CHECKPOINT]
    _claim(target, checkpoints)
    save(learn(data, target, settings, report), target, about)
    card.add_scores(target, {"dev": data.dev})
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
    return load(target)


def save(learnt: Learnt, target: Path, about: Mapping[str, str]) -> None:
    """Write a model folder whose card has no scores yet."""
    config = learnt.config
    (save_adapter if config.adapter else save_network)(learnt.network.cpu(), target)
    learnt.splitter.tokenizer.save(str(target / folder.TOKENIZER), pretty=False)
    card.write(structs.replace(config, about={**about, **config.about}), target)


def _claim(target: Path, checkpoints: list[Path]) -> None:
    """Refuse to write over anything but an interrupted run."""
    if not target.exists() or any(checkpoint.exists() for checkpoint in checkpoints):
        return
    stems = {checkpoint.stem for checkpoint in checkpoints}
    if target.is_file() or any(path.stem not in stems for path in target.iterdir()):
        raise KugiriError(f"{target} is already there and not empty. Name a new folder.")
