"""How long a chunk may be, and how that is measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from tokenizers import Tokenizer

from kugiri import limits
from kugiri.errors import KugiriError


@dataclass(frozen=True)
class Budget:
    """A text fits if its `length` is at most `limit`."""

    limit: int
    length: Callable[[str], float] = len

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise KugiriError(f"A chunk's budget must be at least 1, not {self.limit}.")


def token_counter(name: str | Path) -> Callable[[str], int]:
    """What counts a text's tokens, special ones too, by a tokenizer's file, folder or hub name."""
    return partial(_count, _tokenizer(name))


def _count(tokenizer: Tokenizer, text: str) -> int:
    return len(tokenizer.encode(text))


@lru_cache(maxsize=2)
def _tokenizer(name: str | Path) -> Tokenizer:
    path = Path(name)
    try:
        # A mistyped path must not be sent to the hub.
        if isinstance(name, Path) or path.exists() or path.is_absolute() or path.suffix == ".json":
            path = path / "tokenizer.json" if path.is_dir() else path
            if path.stat().st_size > limits.MAX_SETTINGS_BYTES:
                raise ValueError(f"it is over {limits.MAX_SETTINGS_BYTES:,} bytes")
            tokenizer = Tokenizer.from_file(str(path))
        else:
            tokenizer = Tokenizer.from_pretrained(name)
    except Exception as error:  # The library raises nothing narrower.
        raise KugiriError(
            f"Cannot load the tokenizer {name}: {error}. Give a tokenizer.json, a folder that "
            "holds one, or the name of a model on the Hugging Face hub."
        ) from error
    # Embedding models are often saved with both, and either would falsify the count.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
