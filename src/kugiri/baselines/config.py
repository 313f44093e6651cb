"""`baseline.json`: what a trained baseline's folder says about itself."""

from pathlib import Path

import msgspec

from kugiri.baselines import CONFIG, NAMES
from kugiri.errors import KugiriError, ModelError
from kugiri.runtime.folder import read_versioned

FORMAT_VERSION = 1


class Dictionaries(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """MeCab's compiled UTF-8 dictionaries. A trained folder holds their paths, not copies."""

    system: str | None = None
    """A folder with a `sys.dic`. By default unidic-lite."""
    user: tuple[str, ...] = ()


class _Stored(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: int = FORMAT_VERSION


class SegbotConfig(_Stored, frozen=True, tag="segbot"):
    """SEGBOT's vocabularies and size."""

    mecab: Dictionaries
    width: int
    words: tuple[str, ...]
    tags: tuple[str, ...]


class ClassifierConfig(_Stored, frozen=True, tag="classifier"):
    """How the classifier reads a segment, and what it predicts."""

    encoder: str
    roles: tuple[str, ...]
    networks: tuple[tuple[str, ...], ...]
    """The labels that each network predicts."""
    splitter: str
    """What finds the segments when none are given: a rule's name, or a subfolder."""
    mecab: Dictionaries | None = None
    full_width: bool = False


class SvmSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How the two-stage parser's SVMs are fitted."""

    cost: float
    feature_share: float
    seed: int


class TwoStageConfig(_Stored, frozen=True, tag="two-stage"):
    """The two-stage parser's labels, segmenter and provenance."""

    scripts: tuple[str, ...]
    relations: tuple[tuple[str, str], ...]
    """The (nuclearity, relation) pairs that it gives nodes."""
    segmenter: str
    """What finds the EDUs and sentences that are not given: a model's name, or a subfolder."""
    settings: SvmSettings
    scores: dict[str, dict[str, float]] = {}


Config = SegbotConfig | ClassifierConfig | TwoStageConfig


def read(folder: Path) -> Config:
    """A folder's configuration."""
    if not (folder / CONFIG).is_file():
        raise ModelError(
            f"{folder} is not a baseline. Give one of {', '.join(NAMES)}, or a folder that "
            "`kugiri baseline` wrote."
        )
    config: Config = read_versioned(folder / CONFIG, Config, FORMAT_VERSION)
    return config


def check_new(folder: Path) -> None:
    """Refuse to train into a folder that holds anything."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise KugiriError(f"{folder} is not empty. Give a new folder.")


def write(config: Config, folder: Path) -> None:
    """Write this last: it is what marks a folder as whole."""
    (folder / CONFIG).write_bytes(msgspec.json.encode(config))
