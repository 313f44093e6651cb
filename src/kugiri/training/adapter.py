"""LoRA adapters, and a model folder that holds only them and the heads."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import peft
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from kugiri.errors import ModelError
from kugiri.runtime import origin
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.folder import ADAPTER, damaged
from kugiri.training.encoders import pretrained
from kugiri.training.network import Network


def adapt(network: Network, rank: int) -> Callable[[], object]:
    """Freeze the transformer and give its linear layers adapters. Call the result to merge them."""
    transformer = network.encoder.transformer
    linear = [name for name, part in transformer.named_modules() if isinstance(part, nn.Linear)]
    lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear)
    return peft.LoraModel(transformer, lora, "default").merge_and_unload


def save_adapter(network: Network, target: Path) -> None:
    """Write an adapted network's adapters and heads in half precision, and which encoder fits."""
    weights = {name: weight.half().contiguous() for name, weight in _own(network).items()}
    transformer = network.encoder.transformer
    metadata = origin.describe(transformer.name_or_path, _digest(transformer))
    # `save_file` would make a file that only its owner can read.
    (target / ADAPTER).write_bytes(save(weights, metadata))


def load_adapter(source: Path, config: ModelConfig, encoder: str | None = None) -> Network:
    """The whole network of an adapter folder. `encoder` stands in for the one that it names."""
    assert config.adapter
    encoder = encoder or str(origin.fetch(source, config))
    transformer, _ = pretrained(encoder, config.training["layers"])
    if _digest(transformer) != origin.read(source).digest:
        raise ModelError(
            f"The weights in {encoder} are not those of {config.encoder} that the model "
            f"{config.name} was trained on. Set {origin.ENCODER_VARIABLE} to a folder with an "
            "unchanged copy of that encoder."
        )
    network = Network(transformer, config)
    merge = adapt(network, config.adapter)
    try:
        stored = load_file(source / ADAPTER)
        network.load_state_dict({name: stored[name] for name in _own(network)}, strict=False)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise damaged(source / ADAPTER, "it does not fit the configuration") from error
    merge()
    return network.eval()


def _own(network: Network) -> dict[str, Tensor]:
    weights = network.state_dict().items()
    return {n: w for n, w in weights if ".lora_" in n or ".transformer." not in n}


def _digest(transformer: nn.Module) -> str:
    """A hash of the pretrained weights. Names and order are left out, as libraries change them."""
    hashes = [
        hashlib.sha256(weight.detach().float().cpu().contiguous().numpy().data).digest()
        for name, weight in transformer.named_parameters()
        if ".lora_" not in name
    ]
    return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()
