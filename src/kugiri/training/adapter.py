"""LoRA adapters, and a model folder that holds only them and the heads."""

from collections.abc import Callable
from pathlib import Path

import peft
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from kugiri.runtime.config import ModelConfig
from kugiri.training.encoders import pretrained
from kugiri.training.network import Network

ADAPTER = "adapter.safetensors"


def adapt(network: Network, rank: int) -> Callable[[], object]:
    """Freeze the transformer and give its linear layers adapters. Call the result to merge them."""
    transformer = network.encoder.transformer
    linear = [name for name, part in transformer.named_modules() if isinstance(part, nn.Linear)]
    lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear)
    return peft.LoraModel(transformer, lora, "default").merge_and_unload


def save_adapter(network: Network, target: Path) -> None:
    """Write the adapters and the heads of an adapted network, in half precision."""
    weights = {name: weight.half().contiguous() for name, weight in _own(network).items()}
    save_file(weights, target / ADAPTER)


def load_adapter(source: Path, config: ModelConfig, encoder: str | None = None) -> Network:
    """The whole network of an adapter folder. `encoder` stands in for the one that it names."""
    assert config.adapter
    transformer, _ = pretrained(encoder or config.encoder, config.training["layers"])
    network = Network(transformer, config)
    merge = adapt(network, config.adapter)
    stored = load_file(source / ADAPTER)
    network.load_state_dict({name: stored[name] for name in _own(network)}, strict=False)
    merge()
    return network.eval()


def _own(network: Network) -> dict[str, Tensor]:
    weights = network.state_dict().items()
    return {n: w for n, w in weights if ".lora_" in n or ".transformer." not in n}
