"""What the recipes share: a training step that is skipped once it is done, and the cards' text."""

import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import kugiri
from kugiri.runtime.folder import CONFIG
from kugiri.training.learning import CHECKPOINT
from kugiri.training.loop import Progress


def train_once(docs: Sequence[kugiri.Document], folder: Path, **options: Any) -> kugiri.Model:
    """`kugiri.train`, or the model that an earlier call finished."""
    if (folder / CONFIG).exists() and not (folder / CHECKPOINT).exists():
        return kugiri.load(folder)
    return kugiri.train(docs, folder, report=reporter(folder), **options)


def claim(record: Path, options: str, choice: str) -> None:
    """Note a choice that finished steps will depend on, or refuse another than the one noted."""
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(choice, encoding="utf-8")
    elif record.read_text(encoding="utf-8") != choice:
        raise SystemExit(
            f"{record.parent} holds results of other {options}. Repeat those, or name a new folder."
        )


def reporter(folder: Path) -> Callable[[Progress], None]:
    """Prints the progress of the run in `folder`."""
    start = time.monotonic()

    def report(at: Progress) -> None:
        if at.dev or at.step % 100 == 0:
            dev = "".join(f", dev {name} {value:.1f}" for name, value in (at.dev or {}).items())
            step = f"{'pre-training ' * at.pretraining}step {at.step}/{at.steps}"
            minutes = (time.monotonic() - start) / 60
            print(f"{folder.name}: {minutes:.2f} min, {step}, loss {at.loss:.2f}{dev}", flush=True)

    return report


def read_about(name: str) -> dict[str, str]:
    """The written sections of a shipped model's card, by title."""
    text = (Path(__file__).parent / "cards" / f"{name}.md").read_text(encoding="utf-8")
    _, *parts = re.split(r"^## (.+)", text, flags=re.MULTILINE)
    return {title: body.strip() for title, body in zip(parts[::2], parts[1::2], strict=True)}
