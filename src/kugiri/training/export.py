"""A trained network as ONNX graphs in a model folder, and back."""

import copy
import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from kugiri.runtime import features, folder
from kugiri.runtime.config import ModelConfig
from kugiri.training import fusions, quantise
from kugiri.training.encoders import without_pooler
from kugiri.training.network import Network

_HALVE_FROM = 4096
"""Float matrices of this many numbers are stored in half precision, and widened on loading."""


def save_network(network: Network, target: Path) -> None:
    """Write a graph for each stage, and the transformer's configuration."""
    # The copy's modules are replaced, but no weight is changed, so it can share them.
    shared = {id(weight): nn.Parameter(weight.detach().cpu()) for weight in network.parameters()}
    save_in_place(copy.deepcopy(network, shared), target)


def save_in_place(network: Network, target: Path) -> None:
    """`save_network` for a network that is not needed again. Its float weights are let go."""
    network.cpu().eval()
    shape = network.encoder.transformer.config.to_dict()
    shape.pop("_name_or_path", None)
    (target / folder.TRANSFORMER).write_text(json.dumps(shape, indent=2) + "\n", encoding="utf-8")
    samples = _sample_inputs(network)
    quantise.prepare(network)
    # One bias would keep the whole of a memory-mapped checkpoint.
    for weight in network.parameters():
        weight.data = weight.data.clone()
    for stage, module in network.items():
        onnx.save(_export(module, samples[stage], stage), target / f"{stage}.onnx")


def load_network(source: Path, config: ModelConfig) -> Network:
    """The network of a model folder, with its int8 weights turned back into floats."""
    try:
        shape = json.loads((source / folder.TRANSFORMER).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise folder.damaged(source / folder.TRANSFORMER, error) from error
    transformer = AutoModel.from_config(AutoConfig.for_model(**shape))  # type: ignore[no-untyped-call]
    network = Network(without_pooler(transformer), config)
    for stage, module in network.items():
        weights = onnx.load(source / f"{stage}.onnx").graph.initializer
        stored = {w.name: torch.from_numpy(numpy_helper.to_array(w).copy()) for w in weights}
        module.load_state_dict({n: quantise.dequantised(stored, n) for n in module.state_dict()})
    return network


def _sample_inputs(network: Network) -> dict[str, tuple[Tensor, ...]]:
    def indices(*shape: int) -> Tensor:
        return torch.ones(shape, dtype=torch.int64)

    hidden = network.encoder.transformer.config.hidden_size
    pool = torch.ones(11, hidden), indices(5, 2).cumsum(1), indices(5, features.SEGMENT_FEATURES)
    splits = indices(7, 3).cumsum(1), indices(7, features.SPLIT_FEATURES)
    with torch.no_grad():
        segments = network["pool"](*pool)
        samples: dict[str, tuple[Tensor, ...]] = dict.fromkeys(network, (segments,))
        for stage, tables in (("splits", "split_tables"), ("labels", "label_tables")):
            if stage in network:
                samples[stage] = (*network[tables](segments), *splits)
    return samples | {"encoder": (indices(1, 9), indices(1, 9, 3)), "pool": pool}


def _export(module: nn.Module, sample: tuple[Tensor, ...], stage: str) -> onnx.ModelProto:
    for chatty in "torch.onnx", "onnx_ir":
        logging.getLogger(chatty).setLevel(logging.ERROR)
    length = {1 if stage == "encoder" else 0: torch.export.Dim.DYNAMIC}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            module,
            sample,
            dynamic_shapes=[length] * len(sample),
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    # The optimiser folds and renames constants, but leaves a graph's inputs alone.
    graph = program.model.graph
    weights = [graph.initializers[name] for name in module.state_dict()]
    graph.inputs.extend(weights)
    onnxscript.optimizer.optimize(program.model)
    for weight in weights:
        graph.inputs.remove(weight)
    model: onnx.ModelProto = program.model_proto
    fusions.fuse(model)
    _halve(model.graph)
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    parts: list[Any] = [model, model.graph, *model.graph.node, *model.graph.initializer]
    parts += [*model.graph.value_info, *model.graph.input, *model.graph.output]
    for part in parts:
        del part.metadata_props[:]
    model.ir_version = 10
    return model


def _halve(graph: onnx.GraphProto) -> None:
    widened = {}
    for weight in graph.initializer:
        array = numpy_helper.to_array(weight)
        matrix = array.ndim > 1 and array.shape[-1] > 1
        if array.dtype == np.float32 and matrix and array.size >= _HALVE_FROM:
            weight.CopyFrom(numpy_helper.from_array(array.astype(np.float16), weight.name))
            widened[weight.name] = f"{weight.name}.float"
    for node in graph.node:
        node.input[:] = [widened.get(name, name) for name in node.input]
    for value in graph.value_info:
        value.name = widened.get(value.name, value.name)
    for name, wide in widened.items():
        graph.node.insert(0, helper.make_node("Cast", [name], [wide], to=onnx.TensorProto.FLOAT))
