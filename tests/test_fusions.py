"""The exporter's rewrites keep what a graph computes."""

from collections import Counter

import numpy as np
import onnxruntime
import pytest
from tiny import write_encoder

from kugiri.runtime.config import ModelConfig

onnx = pytest.importorskip("onnx")
pytest.importorskip("torch")

from kugiri.training import export, fusions  # noqa: E402
from kugiri.training.encoders import pretrained  # noqa: E402
from kugiri.training.network import Network  # noqa: E402


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    """An encoder's graph without the rewrites, and with them."""
    folder = tmp_path_factory.mktemp("fusions")
    transformer, _ = pretrained(str(write_encoder(folder / "encoder")), None)
    network = Network(transformer, ModelConfig(name="tiny", encoder="tiny", scripts=(), width=24))
    del network["context"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fusions, "fuse", lambda _: None)
        export.save_network(network, folder)
    plain, fused = (onnx.load(folder / "encoder.onnx") for _ in range(2))
    fusions.fuse(fused)
    return plain, fused


def test_each_rewrite_finds_its_pattern(graphs):
    plain, fused = (Counter(node.op_type for node in model.graph.node) for model in graphs)
    assert fused - plain == {"Attention": 1, "DynamicQuantizeLinear": 1, "MatMulIntegerToFloat": 3}
    assert plain - fused == {"MultiHeadAttention": 1, "DynamicQuantizeMatMul": 3, "Reshape": 7}
    onnx.checker.check_model(graphs[1])


@pytest.mark.parametrize("length", [1, 9, 40])
def test_the_outputs_stay_the_same(graphs, length):
    random = np.random.default_rng(0)
    feed = {"ids": random.integers(20, size=(1, length)), "layout": np.ones((1, length, 3), "i8")}
    plain, fused = (onnxruntime.InferenceSession(m.SerializeToString()) for m in graphs)
    for before, after in zip(plain.run(None, feed), fused.run(None, feed), strict=True):
        assert after == pytest.approx(before, abs=1e-3)


def test_a_second_pass_changes_nothing(graphs):
    again = onnx.load_from_string(graphs[1].SerializeToString())
    fusions.fuse(again)
    assert again == graphs[1]
