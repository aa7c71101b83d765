"""The one training loop of the language model, the teachers and the students."""

import time
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_REPORTS = 6
_WARM_UP_SHARE = 0.04


def half_precision() -> torch.autocast:
    """A block whose products run in float16 on a GPU, where cuDNN's LSTMs are quickest so."""
    return torch.autocast("cuda", torch.float16, enabled=DEVICE.type == "cuda")


def on_device(values: object) -> Tensor:
    """An array of whole numbers, `values`, as indices."""
    return torch.as_tensor(values).to(DEVICE).long()


def fit(
    name: str,
    network: nn.Module,
    losses: Iterator[Tensor],
    steps: int,
    learning_rate: float,
    dev_f1: Callable[[], float] | None = None,
) -> list[dict[str, float]]:
    """Train to the last step, and return the figures that were printed on the way.

    Args:
        name: for those lines.
        network: the weights to change.
        losses: works out the loss of one batch after another.
        steps: how many to take.
        learning_rate: the highest. It rises to that quickly, and then falls to zero.
        dev_f1: scores the network as it stands.
    """
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    is_gpu = DEVICE.type == "cuda"
    optimizer = torch.optim.AdamW(weights, learning_rate, (0.9, 0.98), 1e-7, 0.02, fused=is_gpu)
    scaler = torch.amp.GradScaler("cuda", 2.0**12, enabled=is_gpu)
    history, recent, began = [], [], time.monotonic()
    network.train()
    for step in range(1, steps + 1):
        share = min(step / (_WARM_UP_SHARE * steps), 1.5 * (1 - (step - 1) / steps), 1)
        optimizer.param_groups[0]["lr"] = learning_rate * share
        loss = next(losses)
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(weights, 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        recent.append(loss.detach())
        if step * _REPORTS // steps > (step - 1) * _REPORTS // steps:
            figures = {"step": step, "loss": torch.stack(recent).mean().item()}
            if dev_f1:
                network.eval()
                with torch.no_grad():
                    figures["dev_f1"] = dev_f1()
                network.train()
            history.append(figures | {"seconds": round(time.monotonic() - began, 1)})
            print(name, *(f"{key} {value:.5g}" for key, value in history[-1].items()), flush=True)
            recent = []
    network.eval()
    return history
