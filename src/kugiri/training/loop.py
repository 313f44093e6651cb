"""The training loop: about a page of text a step, selection on dev, and checkpoints that resume."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from pathlib import Path
from random import Random
from typing import Any

import torch

from kugiri.document import Document
from kugiri.errors import KugiriError
from kugiri.training.augment import variants
from kugiri.training.losses import Objective
from kugiri.training.settings import Settings

_WARM_UP = 0.06
_SEGMENTS_A_STEP = 40
"""Short documents share a step, up to about this many segments."""
_FEWEST_STEPS_AN_EPOCH = 20
_SECONDS_BETWEEN_CHECKPOINTS = 180


@dataclass(frozen=True)
class Progress:
    """Where a run stands after a step. `dev` has the scores at the end of an epoch."""

    step: int
    steps: int
    epoch: int
    loss: float
    dev: Mapping[str, float] | None = None


def fit(
    objective: Objective,
    docs: Sequence[Document],
    settings: Settings,
    evaluate: Callable[[], Mapping[str, float]],
    checkpoint: Path,
    fingerprint: str,
    report: Callable[[Progress], None],
) -> None:
    """Train, and leave `objective` with the weights of the epoch with the best mean dev score.

    Each step's randomness comes from the seed and the step's number alone, so a run that resumes
    from `checkpoint` ends where an unbroken one would.
    """
    try:
        device = torch.device(settings.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        objective.to(device)
    except (RuntimeError, AssertionError) as error:
        raise KugiriError(f"torch cannot use {settings.device!r}; try cpu. ({error})") from error
    if device.type == "cpu" and has_bf16(device):
        # On a CPU, the fused kernel is at half the speed of plain bf16 products.
        objective.network.encoder.transformer.set_attn_implementation("eager")
    weights = {name: p for name, p in objective.named_parameters() if p.requires_grad}
    optimiser, rates = _optimiser(objective, weights, settings)
    state: dict[str, Any] = {"fingerprint": fingerprint, "step": 0, "best_score": -1.0}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        if state["fingerprint"] != fingerprint:
            raise KugiriError(
                f"{checkpoint} is from a run with other data or settings. Repeat those to resume "
                "it, or delete the file to start again."
            )
        objective.load_state_dict(state["weights"], strict=False)
        optimiser.load_state_dict(state["optimiser"])

    wanted = round(_SEGMENTS_A_STEP * len(docs) / sum(len(doc.segments) for doc in docs))
    batch = max(1, min(wanted, len(docs) // _FEWEST_STEPS_AN_EPOCH))
    epoch_steps = ceil(len(docs) / batch)
    steps = settings.epochs * epoch_steps
    saved = time.monotonic()
    order: list[int] = []
    for step in range(state["step"], steps):
        epoch, place = divmod(step, epoch_steps)
        if not place or not order:
            order = Random(f"{settings.seed} epoch {epoch}").sample(range(len(docs)), len(docs))
        random = Random(f"{settings.seed} step {step}")
        torch.manual_seed(random.getrandbits(32))
        scale = min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * scale
        objective.train()
        chosen = order[place * batch : (place + 1) * batch]
        texts = [variant for index in chosen for variant in variants(docs[index], random)]
        # By its share of the segments, an excerpt would count for next to nothing.
        shares = torch.tensor([sqrt(len(text.segments)) for text in texts], device=device)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device)):
            losses = torch.stack([objective(text, random) for text in texts])
        loss = (losses * shares).sum() / shares.sum()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        if not loss.isfinite():
            raise KugiriError(f"training diverged at step {step + 1}. Lower the learning rates.")
        optimiser.step()
        optimiser.zero_grad()

        dev = None
        if place == epoch_steps - 1:
            objective.eval()
            dev = evaluate()
            if (score := sum(dev.values()) / len(dev)) >= state["best_score"]:
                best = {name: weight.detach().clone() for name, weight in weights.items()}
                state |= {"best_score": score, "best": best}
        if dev or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
            state |= {"step": step + 1, "weights": weights, "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state, partial)
            partial.replace(checkpoint)
            saved = time.monotonic()
        report(Progress(step + 1, steps, epoch + 1, loss.item(), dev))
    objective.load_state_dict(state["best"], strict=False)
    objective.eval().cpu()


def _optimiser(
    objective: Objective, weights: Mapping[str, torch.nn.Parameter], settings: Settings
) -> tuple[torch.optim.Optimizer, list[float]]:
    small = objective.network.encoder.transformer.config.hidden_size <= 512
    scale = 0.5 if settings.base else 1
    encoder_rate = scale * (3e-4 if settings.lora else 1e-4 if small else 4e-5)
    groups = [
        {"params": [w for name, w in weights.items() if (".transformer." in name) == pretrained]}
        for pretrained in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    return optimiser, [settings.encoder_rate or encoder_rate, settings.head_rate or scale * 1e-3]


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware computes in bf16. Emulating it is far slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
