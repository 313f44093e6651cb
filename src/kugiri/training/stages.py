"""The torch network behind the runtime's interface, to score a model while it trains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray

from kugiri.runtime.arrays import Floats
from kugiri.runtime.windows import Windows
from kugiri.training.devices import has_bf16
from kugiri.training.network import Network

_BATCH = 16


@dataclass(frozen=True)
class TorchStages:
    """Implements `runtime.stages.Stages`. Each stage runs on the device that its weights are on."""

    network: Network

    def run(self, stage: str, *inputs: NDArray[Any]) -> list[Floats]:
        device = next(self.network[stage].parameters()).device
        fast = stage == "encoder" and has_bf16(device)
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=fast):
            outputs = self.network[stage](*(torch.as_tensor(x, device=device) for x in inputs))
        if isinstance(outputs, torch.Tensor):
            outputs = [outputs]
        return [output.float().cpu().numpy() for output in outputs]

    def encode(self, windows: Windows) -> Iterator[list[Floats]]:
        for first in range(0, len(windows.ids), _BATCH):
            batch = slice(first, first + _BATCH)
            outputs = self.run("encoder", windows.ids[batch], windows.layout[batch])
            yield from map(list, zip(*outputs, strict=True))
