"""`baseline.json`: what a trained baseline's folder says about itself."""

from importlib.util import find_spec
from pathlib import Path

import msgspec

from kugiri.baselines import CONFIG, NAMES
from kugiri.errors import ModelError
from kugiri.runtime.folder import damaged


class Dictionaries(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """MeCab's compiled UTF-8 dictionaries. A trained folder holds their paths, not copies."""

    system: str | None = None
    """A folder with a `sys.dic`. By default unidic-lite."""
    user: tuple[str, ...] = ()


class _Stored(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: int = 1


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


def read(folder: Path) -> SegbotConfig | ClassifierConfig:
    """A folder's configuration."""
    if not (folder / CONFIG).is_file():
        raise ModelError(
            f"{folder} is not a baseline. Give one of {', '.join(NAMES)}, or a folder that "
            "`kugiri baseline` wrote."
        )
    try:
        data = (folder / CONFIG).read_bytes()
        config: SegbotConfig | ClassifierConfig
        config = msgspec.json.decode(data, type=SegbotConfig | ClassifierConfig)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(folder / CONFIG, error) from error
    if config.format_version > 1:
        raise ModelError(f"{folder} was written by a newer Kugiri. Upgrade to read it.")
    return config


def write(config: SegbotConfig | ClassifierConfig, folder: Path) -> None:
    """Write this last: it is what marks a folder as whole."""
    (folder / CONFIG).write_bytes(msgspec.json.encode(config))


def require(extra: str, *modules: str) -> None:
    """Raise ModelError, with the install command, unless the modules can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise ModelError(
                f"This baseline needs {module}, from the extra {extra}. In Kugiri's source folder, "
                f'run: pip install ".[{extra}]"'
            )
