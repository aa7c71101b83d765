"""A CRF over legal IOBES paths. Tag 0 is `O`, and each label has B, I, E and S in that order."""

import functools

import torch
from torch import Tensor

FORBIDDEN = -10_000.0


@functools.cache
def legal_moves(count: int, device: torch.device) -> Tensor:
    """Whether tag j may follow tag i, among `count` tags. A sentence's borders behave like `O`."""
    tags = torch.arange(count, device=device)
    labels, roles = (tags - 1) // 4, (tags - 1) % 4  # `O` gets the role of S.
    is_open, goes_on = roles <= 1, (roles == 1) | (roles == 2)
    return torch.where(is_open[:, None], goes_on & (labels[:, None] == labels), ~goes_on)


def log_partition(emissions: Tensor, transitions: Tensor, is_live: Tensor | None = None) -> Tensor:
    """The log of the summed weight of each row's paths.

    Each token is a matrix, and neighbours are multiplied in pairs until one is left. That takes a
    GPU far fewer steps than going from token to token.

    Args:
        emissions: `[rows, tokens, tags]`. Use float64 where some are `FORBIDDEN`.
        transitions: `[tags, tags]`.
        is_live: `[rows, tokens]`, false in the padding, if there is any.
    """
    count = emissions.shape[2]
    legal = legal_moves(count, emissions.device)
    peaks = emissions.detach().amax(2, keepdim=True)
    weights, peaks = (emissions - peaks).exp(), peaks[:, :, 0]
    is_first = torch.arange(emissions.shape[1], device=emissions.device)[:, None, None] == 0
    moves = torch.where(is_first, legal[0], transitions.exp() * legal).to(weights.dtype)
    matrices = moves * weights[:, :, None]
    if is_live is not None:
        stay = torch.eye(count, dtype=weights.dtype, device=weights.device)
        matrices, peaks = torch.where(is_live[:, :, None, None], matrices, stay), peaks * is_live
    total = peaks.sum(1)
    leftovers = []
    while matrices.shape[1] > 1:
        if matrices.shape[1] % 2:
            matrices, last = matrices.split([matrices.shape[1] - 1, 1], 1)
            leftovers.append(last)
        matrices = torch.matmul(*matrices.unflatten(1, (-1, 2)).unbind(2))
        scales = matrices.detach().amax((2, 3), keepdim=True)
        matrices, total = matrices / scales, total + scales.log().sum((1, 2, 3))
    ends = matrices[:, :, :1]
    for last in reversed(leftovers):
        ends = ends @ last
    return total + (ends[:, 0, 0] * legal[:, 0]).sum(1).log()


def expected_counts(emissions: Tensor, transitions: Tensor) -> tuple[Tensor, Tensor]:
    """Each tag's probability at each token, and how often each move is expected in all the rows.

    Args:
        emissions: `[rows, tokens, tags]`, without padding.
        transitions: `[tags, tags]`.
    """
    with torch.enable_grad():
        scores = [each.detach().double().requires_grad_() for each in (emissions, transitions)]
        tags, moves = torch.autograd.grad(log_partition(*scores).sum(), scores)
    return tags.half(), moves.float()


def best_paths(emissions: Tensor, transitions: Tensor, is_live: Tensor) -> Tensor:
    """The best tags, with `O` in the padding. The arguments are those of `log_partition`."""
    legal = legal_moves(emissions.shape[2], emissions.device)
    moves = torch.where(legal, transitions, FORBIDDEN)
    scores, pointers = emissions[:, 0] + ~legal[0] * FORBIDDEN, []
    stay = torch.arange(len(legal), device=emissions.device)
    for at in range(1, emissions.shape[1]):
        best, before = (scores[:, :, None] + moves).max(1)
        scores = torch.where(is_live[:, at, None], best + emissions[:, at], scores)
        pointers.append(torch.where(is_live[:, at, None], before, stay))
    path = [(scores + ~legal[:, 0] * FORBIDDEN).argmax(1, keepdim=True)]
    for before in reversed(pointers):
        path.append(before.gather(1, path[-1]))
    return torch.cat(path[::-1], 1) * is_live


def entity_borders(tags: Tensor) -> tuple[Tensor, Tensor]:
    """The first and the last token of each entity in one row of legal `tags`."""
    roles = torch.where(tags > 0, (tags - 1) % 4, 1)
    return ((roles == 0) | (roles == 3)).nonzero()[:, 0], (roles >= 2).nonzero()[:, 0]


def f1(gold: Tensor, predicted: Tensor) -> float:
    """Exact-match F1, from the `gold` and `predicted` tags of the same tokens in one row."""

    def entities(tags: Tensor) -> set[tuple[int, int, int]]:
        firsts, lasts = entity_borders(tags)
        return set(zip(firsts.tolist(), lasts.tolist(), tags[firsts].tolist(), strict=True))

    right, found = entities(gold), entities(predicted)
    return 2 * len(right & found) / (len(right) + len(found))
