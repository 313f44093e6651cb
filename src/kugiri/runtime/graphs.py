"""The network's stages as ONNX graphs."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Semaphore
from typing import Any

from numpy.typing import NDArray

from kugiri.errors import ModelError
from kugiri.runtime.arrays import Floats
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.folder import damaged
from kugiri.runtime.windows import Windows

# onnxruntime reports usage to its makers unless it is told not to before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class Graphs:
    """Implements `stages.Stages`.

    The encoder reads one window a call, on one thread, and threads take different windows. That
    is faster than splitting a window between cores. It also gives each window its own int8
    scales, so a result depends neither on other texts nor on the number of threads.
    """

    def __init__(self, folder: Path, config: ModelConfig, device: str, threads: int) -> None:
        if device not in _PROVIDERS:
            raise ModelError(f"Unknown device {device!r}. Choose cpu or cuda.")
        provider = _PROVIDERS[device]
        no_gpu = ModelError(
            "onnxruntime cannot use a GPU here. Replace the package onnxruntime with "
            "onnxruntime-gpu and install the CUDA libraries that it needs, or use the device cpu."
        )
        if provider not in onnxruntime.get_available_providers():
            raise no_gpu

        def load(stage: str) -> Any:
            return _session(folder / f"{stage}.onnx", provider if stage == "encoder" else None)

        # The encoder takes as long to load as the other stages together.
        with ThreadPoolExecutor(min(threads, 2)) as pool:
            self._sessions = dict(zip(config.stages, pool.map(load, config.stages), strict=True))
        # A provider whose libraries are missing falls back to the CPU without an error.
        if provider not in self._sessions["encoder"].get_providers():
            raise no_gpu
        self._inputs = {
            stage: [value.name for value in session.get_inputs()]
            for stage, session in self._sessions.items()
        }
        self._threads = threads
        self._cores = Semaphore(threads)

    def run(self, stage: str, *inputs: NDArray[Any]) -> list[Floats]:
        feed = dict(zip(self._inputs[stage], inputs, strict=True))
        outputs: list[Floats] = self._sessions[stage].run(None, feed)
        return outputs

    def encode(self, windows: Windows) -> Iterator[list[Floats]]:
        def one(index: int) -> list[Floats]:
            with self._cores:
                outputs = self.run("encoder", windows.ids[index, None], windows.layout[index, None])
            return [output[0] for output in outputs]

        indices = range(len(windows.ids))
        if len(indices) == 1 or self._threads == 1:
            yield from map(one, indices)
        else:
            # A pool that lived as long as the model would hang in a forked process.
            with ThreadPoolExecutor(self._threads) as pool:
                yield from pool.map(one, indices)


def _session(path: Path, provider: str | None) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # An error is raised, and need not be printed too.
    # An arena would keep the memory of the longest document for good.
    options.enable_cpu_mem_arena = path.stem == "encoder"
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(
            path,
            options,
            [provider or _PROVIDERS["cpu"]],
            # The fused kernel is not vectorised, and would take a quarter of the encoder's time.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise damaged(path, error) from error
