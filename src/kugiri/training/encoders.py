"""Pretrained encoders from Hugging Face, made ready for training."""

from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from kugiri.errors import ModelError

# Drawing a random number for each attention weight costs a CPU a quarter of its speed.
_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")


def pretrained(name: str, layers: int | None) -> tuple[Any, Tokenizer]:
    """An encoder, cut down to its lowest `layers` if given, and its tokenizer."""
    # The loader lists each weight that is not used here, as if that were a fault.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = AutoConfig.from_pretrained(name)
        if layers is not None:
            if not 0 < layers <= config.num_hidden_layers:
                raise ModelError(f"{name} has {config.num_hidden_layers} layers; keep 1 to that.")
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        config.update({key: 0.0 for key in _ATTENTION_DROPOUT if hasattr(config, key)})
        transformer, loading = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = getattr(AutoTokenizer.from_pretrained(name), "backend_tokenizer", None)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the encoder {name!r}. Give a Hugging Face name, or with no network a "
            f"folder that holds the model. The loader said: {error}"
        ) from error
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise ModelError(f"{name} lacks weights such as {missing[0]}. Choose a whole encoder.")
    if config.is_encoder_decoder:
        raise ModelError(f"{name} has a decoder. Choose an encoder such as BERT or RoBERTa.")
    if tokenizer is None:
        raise ModelError(f"{name} has no tokenizer.json. Choose an encoder that has one.")
    return without_pooler(transformer), Tokenizer.from_str(tokenizer.to_str())


def without_pooler(transformer: Any) -> Any:
    """Drop the sentence head that BERT-like encoders carry, which nothing here reads."""
    if hasattr(transformer, "pooler"):
        transformer.pooler = None
    return transformer
