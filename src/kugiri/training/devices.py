"""Where torch computes, and in what precision."""

import torch

from kugiri.errors import KugiriError


def move(network: torch.nn.Module, name: str | None) -> torch.device:
    """Move a module to the device of that name, or by default to the GPU if there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        network.to(device)
    except (RuntimeError, AssertionError) as error:
        raise KugiriError(f"torch cannot use {name!r}; try cpu. ({error})") from error
    if device.type == "cuda":
        # This kernel is planned anew for each length of window, which takes longer than a step.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware computes in bf16. Emulating it is far slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
