"""Which files a run reads, and the id of each."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kugiri.errors import InputError, KugiriWarning
from kugiri.formats.options import ReadOptions
from kugiri.formats.table import FORMATS, Format, named, of_path, split_name

_TEXT = FORMATS["text"]
_PRIORITY = {name: rank for rank, name in enumerate(FORMATS)}
_ABOUT = re.compile(
    r"(readme|licen[cs]e|copying)([-_.](mit|apache|gpl|cc|[a-z]{2}))?", re.IGNORECASE
)
# Hidden files, Office's lock files, and what macOS adds to a zip file.
_LITTER = (".", "~$", "__MACOSX")


@dataclass(frozen=True, slots=True)
class Source:
    """One file to read. With no path, standard input."""

    path: str | None
    format: Format
    id: str

    @property
    def label(self) -> str:
        """How a message refers to it."""
        return self.path or "standard input"


@dataclass(slots=True)
class Inputs:
    """The sources in order, and every file that an output must not replace."""

    sources: list[Source] = field(default_factory=list)
    _files: set[int] = field(default_factory=set)

    def protect(self, file: str | Path | int) -> None:
        """Count a path or a file descriptor as an input."""
        if identity := _identity(file):
            self._files.add(identity)

    def __contains__(self, file: str | Path | int) -> bool:
        return _identity(file) in self._files


def _identity(file: str | Path | int) -> int | None:
    """The same for every name and link of one regular file."""
    if not os.path.isfile(file):  # noqa: PTH113, as a Path cannot be a descriptor
        return None
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev << 128 | status.st_ino


def find(paths: Iterable[str | os.PathLike[str]], options: ReadOptions) -> Inputs:
    """List the files under the paths, where `-` is standard input."""
    inputs = Inputs()
    wanted = named(options.format, reading=True) if options.format else None
    for given in paths:
        path = Path(given)
        if given == "-":
            inputs.protect(0)
            inputs.sources.append(Source(None, wanted or _TEXT, "stdin"))
        elif existing(path).is_dir():
            _Folder(path, wanted, options, inputs).scan()
        else:
            format = wanted or _format_of(path)
            inputs.protect(path)
            if raw := raw_text_beside(path, format):
                inputs.protect(raw)
            inputs.sources.append(Source(str(path), format, _id(Path(path.name))))
    return inputs


def existing(path: Path) -> Path:
    """The path, if there is anything at it."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    return path


def raw_text_beside(path: Path, format: Format) -> Path | None:
    """`name.txt` for the annotation `name.rs3`, or RST-DT's `name.out` for `name.out.dis`."""
    if format is _TEXT or not format.loads:
        return None
    stem = split_name(path)[0]
    names = [*(stem + extension for extension in _TEXT.extensions), stem]
    beside = (path.parent / name for name in names)
    return next((raw for raw in beside if raw != path and raw.is_file()), None)


def _format_of(path: Path) -> Format:
    extension = split_name(path)[1]
    format = of_path(path) if extension else _TEXT
    if format is None or not format.readable:
        raise InputError(
            f"{path}: Kugiri does not read {extension} files. Save it as text or CSV, or name "
            "its format, such as --from text."
        )
    return format


def _id(relative: Path) -> str:
    name = (relative.parent / split_name(relative)[0]).as_posix()
    # A name in another encoding than the system's would otherwise be unwritable.
    return os.fsencode(name).decode(errors="backslashreplace")


class _Folder:
    """Chooses among the files under one folder, and says what it leaves out."""

    def __init__(
        self, root: Path, wanted: Format | None, options: ReadOptions, inputs: Inputs
    ) -> None:
        self.root, self.wanted, self.options, self.inputs = root, wanted, options, inputs
        usable = [wanted] if wanted else [f for f in FORMATS.values() if f.readable]
        self.formats = {extension: f for f in usable for extension in f.extensions}
        self.left: Counter[str] = Counter()
        self.example: dict[str, Path] = {}

    def scan(self) -> None:
        before = len(self.inputs.sources)
        for folder, names in self._walk():
            self._choose(folder, names)
        for reason, count in self.left.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            message = f"left out {self.example[reason]}{more}: {reason}"
            warnings.warn(message, KugiriWarning, stacklevel=2)
        if len(self.inputs.sources) == before:
            raise InputError(
                f"{self.root}: no file to read. Looked for {', '.join(self.formats)}, "
                "gzipped or not, in it and its subfolders."
            )

    def _walk(self) -> Iterator[tuple[Path, list[str]]]:
        def refuse(error: OSError) -> None:
            raise InputError(f"{error.filename}: cannot list the folder: {error.strerror}.")

        visited = set()
        for name, folders, files in os.walk(self.root, onerror=refuse, followlinks=True):
            folder = Path(name)
            if (real := folder.resolve()) in visited:
                self._leave(folder, "a link to a folder that is read already.")
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
            yield folder, sorted(name for name in files if not name.startswith(_LITTER))

    def _choose(self, folder: Path, names: list[str]) -> None:
        best: dict[str, tuple[str, Format]] = {}
        markdown = any(n.endswith(".md") and not _ABOUT.fullmatch(n[:-3]) for n in names)
        for name in names:
            path = folder / name
            self.inputs.protect(path)
            stem, extension = split_name(path)
            format = self.formats.get(extension)
            if format is None:
                if not self.wanted and name not in FORMATS["brat"].reserved:
                    self._leave(path, "not of a kind that Kugiri reads.")
            elif (
                format is _TEXT and _ABOUT.fullmatch(stem) and not (markdown and extension == ".md")
            ):
                self._leave(path, "it describes the folder. To read it, name it as an input.")
            else:
                # Two plain texts or two tables of one name are different documents.
                key = name if format.many or (format is _TEXT and _plain(best, stem)) else stem
                best[key] = self._better(folder, (name, format), best.get(key))
        for name, format in best.values():
            path = folder / name
            self.inputs.sources.append(Source(str(path), format, _id(path.relative_to(self.root))))

    def _better(
        self, folder: Path, one: tuple[str, Format], other: tuple[str, Format] | None
    ) -> tuple[str, Format]:
        """Of two files that hold one document, the one to read."""
        if other is None:
            return one
        kept, left = sorted((one, other), key=lambda file: _PRIORITY[file[1].name])
        if left[1] is not _TEXT:
            self._leave(folder / left[0], "another file has its name. Pick a format with --from.")
        elif not self.options.layers:
            kept, left = left, kept
            self._leave(folder / left[0], "the raw text beside it is read in its place.")
        elif not self.options.raw_text and not kept[1].standoff:
            reason = "the annotated file beside it is read. To take its spacing, add --raw-text."
            self._leave(folder / left[0], reason)
        return kept

    def _leave(self, path: Path, reason: str) -> None:
        self.left[reason] += 1
        self.example.setdefault(reason, path)


def _plain(best: dict[str, tuple[str, Format]], stem: str) -> bool:
    return stem in best and best[stem][1] is _TEXT
