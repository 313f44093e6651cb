"""The process that `runtime.cache` starts to turn an adapter folder into a complete one."""

import os
import shutil
import sys
from pathlib import Path

import torch

from kugiri.errors import KugiriError
from kugiri.runtime import folder
from kugiri.runtime.cache import CACHE_VARIABLE
from kugiri.training.adapter import load_adapter
from kugiri.training.export import save_in_place


def build(source: Path, encoder: Path, target: Path) -> None:
    """Merge the adapter into its encoder, and write the graphs beside the adapter's own files."""
    save_in_place(load_adapter(source, folder.read_config(source), str(encoder)), target)
    for name in folder.CONFIG, folder.TOKENIZER, folder.CARD, folder.ADAPTER:
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)
    # Otherwise a power cut could leave empty files under the finished folder's name.
    for path in target.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


if __name__ == "__main__":
    # The order of a sum, and so a rounded weight, would depend on the number of threads.
    torch.set_num_threads(1)
    # The last line on standard error is the reason that the user is given.
    try:
        build(*map(Path, sys.argv[1:]))
    except KugiriError as error:
        sys.exit(" ".join(str(error).split()))
    except OSError as error:
        cache = Path(sys.argv[3]).parent
        sys.exit(
            f"{error.strerror or error}. Make room in {cache}, or set {CACHE_VARIABLE} to another "
            "folder."
        )
