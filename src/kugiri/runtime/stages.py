"""What the runtime asks of a network, whichever library runs it."""

from collections.abc import Iterator
from typing import Any, Protocol

from numpy.typing import NDArray

from kugiri.runtime.arrays import Floats
from kugiri.runtime.windows import Windows


class Stages(Protocol):
    """The network: ONNX graphs at run time, torch modules in training."""

    def run(self, stage: str, *inputs: NDArray[Any]) -> list[Floats]:
        """The outputs of one stage."""

    def encode(self, windows: Windows) -> Iterator[list[Floats]]:
        """The encoder's outputs for each window in turn, with no batch axis."""
