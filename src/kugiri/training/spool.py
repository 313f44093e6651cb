"""Documents kept on disk, so that a corpus of any size can be shuffled."""

import mmap
import pickle
import tempfile
from collections.abc import Iterable

from kugiri.document import Document


class Spool:
    """Reads `docs` once, into a temporary file with no name. Forked processes can read it too."""

    def __init__(self, docs: Iterable[Document]) -> None:
        self._offsets = [0]
        with tempfile.TemporaryFile() as file:
            for doc in docs:
                self._offsets.append(self._offsets[-1] + file.write(pickle.dumps(doc)))
            file.flush()
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Document:
        doc: Document = pickle.loads(self._data[self._offsets[index] : self._offsets[index + 1]])
        return doc
