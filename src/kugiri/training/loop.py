"""The training loop, with selection on dev and checkpoints that resume."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from kugiri.errors import KugiriError
from kugiri.training.devices import has_bf16
from kugiri.training.losses import Objective
from kugiri.training.schedule import Schedule

_SECONDS_BETWEEN_CHECKPOINTS = 180


@dataclass(frozen=True)
class Progress:
    """Where a run stands after a step. `dev` has the scores at the end of an epoch."""

    step: int
    steps: int
    epoch: int
    loss: float
    dev: Mapping[str, float] | None = None
    pretraining: bool = False
    """Pre-training counts its own steps and epochs."""


def fit(
    objective: Objective,
    schedule: Schedule,
    evaluate: Callable[[], Mapping[str, float]],
    checkpoint: Path,
    fingerprint: str,
    report: Callable[[Progress], None],
) -> None:
    """Train, and leave `objective` with the weights of the epoch with the best mean dev score.

    Pre-training keeps its last epoch. Each step's randomness comes from the seed and the step's
    number alone, so a run that resumes from `checkpoint` ends where an unbroken one would.
    """
    device = objective.same_class.device
    weights = {name: p for name, p in objective.named_parameters() if p.requires_grad}
    groups = [
        {"params": [w for name, w in weights.items() if (".transformer." in name) == pretrained]}
        for pretrained in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    state: dict[str, Any] = {"fingerprint": fingerprint, "step": 0, "best_score": -1.0}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        if state["fingerprint"] != fingerprint:
            raise KugiriError(
                f"{checkpoint} is from a run with other data or settings. Repeat those to resume "
                "it, or delete the file to start again."
            )
        if "optimiser" in state:
            objective.load_state_dict(state["weights"], strict=False)
            optimiser.load_state_dict(state["optimiser"])

    saved = time.monotonic()
    batches = schedule.batches(state["step"], ahead=device.type == "cuda")
    objective.train()
    for step, batch in enumerate(batches, state["step"]):
        epoch, place = divmod(step, schedule.epoch_steps)
        seed = Random(f"{schedule.seed} step {step}").getrandbits(32)
        torch.manual_seed(seed)
        for group, rate in zip(optimiser.param_groups, schedule.rates_at(step), strict=True):
            group["lr"] = rate
        # Sampling a parse doubles the time of a step on a GPU, so it waits for the gold trees.
        noise = None if schedule.pretraining else np.random.default_rng(seed)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device)):
            loss = objective(batch, noise)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        if not loss.isfinite():
            raise KugiriError(f"training diverged at step {step + 1}. Lower the learning rates.")

        dev = None
        if place == schedule.epoch_steps - 1:
            objective.eval()
            dev = evaluate()
            objective.train()
            score = sum(dev.values()) / len(dev)
            if score >= state["best_score"] or schedule.pretraining:
                best = {name: weight.detach().clone() for name, weight in weights.items()}
                state |= {"best_score": score, "best": best}
        if dev or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
            state["step"] = step + 1
            if step + 1 < schedule.steps:
                state |= {"weights": weights, "optimiser": optimiser.state_dict()}
            else:
                state = {key: state[key] for key in ("fingerprint", "step", "best")}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state, partial)
            partial.replace(checkpoint)
            saved = time.monotonic()
        report(
            Progress(step + 1, schedule.steps, epoch + 1, loss.item(), dev, schedule.pretraining)
        )
    objective.load_state_dict(state["best"], strict=False)
    objective.eval()
