"""From ids to file names that stay in their folder and differ, on every system."""

import re
import warnings
from collections import Counter
from hashlib import blake2b
from unicodedata import normalize

from kugiri.document import Document
from kugiri.errors import KugiriWarning

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\]|^\.|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_MAX_PART_BYTES = 200
_MAX_PATH_BYTES = 700


class Names:
    """Gives out file names with one of the `extensions`, and remembers them."""

    def __init__(self, extensions: tuple[str, ...], reserved: tuple[str, ...] = ()) -> None:
        self._extensions = extensions
        self._reserved = reserved
        self._uses = Counter(
            _key(name.removesuffix(extensions[0])) for name in reserved if name.endswith(extensions)
        )

    def choose(self, doc: Document) -> str:
        """A name, without its extension, that no earlier document has."""
        wanted = name = self._safe(doc.id)
        while _key(name) in self._uses:
            self._uses[_key(wanted)] += 1
            name = f"{wanted}~{self._uses[_key(wanted)]}"
        if doc.id and name != doc.id:
            why = "is taken" if name != wanted else "is no safe file name"
            message = f"{doc.name} is written as {name}{self._extensions[0]}, as its id {why}."
            warnings.warn(message, KugiriWarning, stacklevel=2)
        self.take(name)
        return name

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._uses

    def take(self, name: str) -> None:
        """Count a name as used."""
        self._uses[_key(name)] += 1

    def _safe(self, id: str) -> str:
        *folders, stem = [_part(part) for part in id.split("/") if part] or ["document"]
        # A folder named like a file could clash with another document's file.
        files = (*self._extensions, *self._reserved)
        name = "/".join([*(f + "_" * f.lower().endswith(files) for f in folders), stem])
        return name if len(name.encode()) <= _MAX_PATH_BYTES else _part(name.replace("/", "_"))


def _part(part: str) -> str:
    part = _FORBIDDEN.sub("_", part.encode()[:_MAX_PART_BYTES].decode(errors="ignore"))
    return f"_{part}" if _DEVICE.fullmatch(part) else part


def _key(name: str) -> bytes:
    """Windows and macOS take names that differ only in case or composition for one."""
    return blake2b(normalize("NFC", name).casefold().encode(), digest_size=12).digest()
