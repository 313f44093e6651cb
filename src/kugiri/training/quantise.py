"""Stand-ins for torch modules that export as onnxruntime's int8 and fused operators.

Each keeps its tensors under the names of the module that it stands for, so that `dequantised` can
turn a graph's weights back into a state dict.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic
from transformers import AttentionInterface

from kugiri.training.network import Network

_PLAIN_ATTENTION = {"bert", "camembert", "electra", "roberta", "xlm-roberta"}
"""Encoders whose attention has no bias and no mask of its own."""

_WIDE = 768
"""Encoders this wide have their outliers evened out, which costs little beside their products."""


class Int8Linear(nn.Module):
    """Seven-bit weights, because eight overflow the 16-bit sums of CPUs without VNNI."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        weight, scale = _quantised(weight, 63)
        self.weight = nn.Buffer(weight.T.contiguous())
        self.weight_scale = nn.Buffer(scale[:, 0])
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs, self.bias)

    def _product(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        return symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (inputs, self.weight, self.weight_scale, None, bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], self.weight.shape[1]),
            version=1,
        )


class DampedLinear(Int8Linear):
    """Shrinks the few channels that are always huge, and grows their weights to match.

    They would otherwise set the one scale that all inputs share. This is SmoothQuant (Xiao et al.,
    ICML 2023), for those channels only.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, damping: Tensor) -> None:
        super().__init__(weight / damping, bias)
        self.weight_damping = nn.Buffer(damping)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs * self.weight_damping, self.bias)


class RowScaledLinear(Int8Linear):
    """Gives each subword its own scale. In a feed-forward layer, a full stop dwarfs the rest."""

    def forward(self, inputs: Tensor) -> Tensor:
        peaks = inputs.amax(dim=-1, keepdim=True).clamp(min=1)
        outputs = self._product(inputs / peaks, None) * peaks
        return outputs if self.bias is None else outputs + self.bias


class Int8Embedding(nn.Module):
    """A scale for each row."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.weight_scale = map(nn.Buffer, _quantised(embedding.weight, 127))

    def forward(self, ids: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(ids, self.weight).float() * embed(ids, self.weight_scale)


class OnnxLSTM(nn.Module):
    """One bidirectional layer as a single operator, for any length."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.size = lstm.hidden_size
        for name, weight in lstm.named_parameters():
            self.register_parameter(name, weight)

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        def packed(name: str) -> Tensor:
            # Torch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
            both = torch.stack([getattr(self, f"{name}_l0{way}") for way in ("", "_reverse")])
            i, f, c, o = (both.narrow(1, gate * self.size, self.size) for gate in range(4))
            return torch.cat([i, o, f, c], dim=1)

        biases = torch.cat([packed("bias_ih"), packed("bias_hh")], dim=1)
        states = symbolic(
            "LSTM",
            (inputs, packed("weight_ih"), packed("weight_hh"), biases),
            {"direction": "bidirectional", "hidden_size": self.size},
            dtype=inputs.dtype,
            shape=(inputs.shape[0], 2, 1, self.size),
        )
        return states.reshape(-1, 1, 2 * self.size), None


def prepare(network: Network) -> None:
    """Swap the stand-ins in. The network can then be exported, but no longer run."""
    transformer = network.encoder.transformer
    hidden = transformer.config.hidden_size
    dampings = _dampings(network) if hidden >= _WIDE else {}
    transformer.set_input_embeddings(Int8Embedding(transformer.get_input_embeddings()))
    for name in [name for name, _ in network.named_modules()]:
        module = network.get_submodule(name)
        if isinstance(module, nn.LSTM):
            network.set_submodule(name, OnnxLSTM(module))
        elif isinstance(module, nn.Linear) and name.startswith("encoder.transformer."):
            weights = module.weight.detach(), module.bias
            if hidden >= _WIDE and module.in_features > hidden:
                network.set_submodule(name, RowScaledLinear(*weights))
            elif module in dampings:
                network.set_submodule(name, DampedLinear(*weights, dampings.pop(module)))
            else:
                network.set_submodule(name, Int8Linear(*weights))
    if transformer.config.model_type in _PLAIN_ATTENTION:
        AttentionInterface.register("onnxruntime", _fused_attention)
        transformer.set_attn_implementation("onnxruntime")
    else:
        transformer.set_attn_implementation("eager")


def dequantised(stored: Mapping[str, Tensor], name: str) -> Tensor:
    """The float tensor of a torch name, from the weights of an exported graph."""
    scale = stored.get(f"{name}_scale")
    if scale is None:
        return stored[name].float()
    weight = stored[name].float() * scale.float()
    return weight.T * stored.get(f"{name}_damping", 1.0) if scale.dim() == 1 else weight


def _dampings(network: Network) -> dict[nn.Module, Tensor]:
    """A factor for each input channel of the linear layers that have outliers.

    The same channels stand out on any input, so random subwords find them as well as text does.
    """
    dampings = {}

    def measure(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks = inputs[0].flatten(0, -2).abs().amax(dim=0).clamp(min=1e-6)
        excess = peaks / (2 * peaks.median())
        if excess.max() > 2:
            dampings[linear] = excess.clamp(min=1) ** -0.75

    transformer = network.encoder.transformer
    words = transformer.get_input_embeddings().num_embeddings
    length = min(64, getattr(transformer.config, "max_position_embeddings", 512) - 2)
    ids = torch.randint(words, (1, length), generator=torch.Generator().manual_seed(0))
    with ExitStack() as hooks, torch.no_grad():
        for module in transformer.modules():
            if isinstance(module, nn.Linear):
                hooks.enter_context(module.register_forward_pre_hook(measure))
        network.encoder(ids, torch.zeros(1, length, 3, dtype=torch.int64))
    return dampings


def _quantised(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = weight.detach().abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / largest
    return (weight.detach() / scale).round().to(torch.int8), scale


def _fused_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, **__: Any
) -> tuple[Tensor, None]:
    heads = query.shape[1]  # each is [windows, heads, length, size]
    merged = [part.transpose(1, 2).flatten(2) for part in (query, key, value)]
    attended = symbolic(
        "com.microsoft::MultiHeadAttention",
        merged,
        {"num_heads": heads},
        dtype=query.dtype,
        shape=merged[0].shape,
        version=1,
    )
    return torch.unflatten(attended, 2, (heads, -1)), None
