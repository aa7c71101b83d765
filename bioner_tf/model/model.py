"""A trained model in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    """Everything needed to predict, and where it came from.

    Args:
        network: the weights.
        vocabulary: what their rows stand for.
        calibration: the slope and intercept that rescale a score's log-odds.
        provenance: the settings, data and epochs of the run that trained it.
        stages: those that follow the entities by default, from `core.stage_names.STAGES`.
        parts: what those stages have learnt: the name and content of further files of its folder.
    """

    network: Network
    vocabulary: Vocabulary
    calibration: tuple[float, float] = (1.0, 0.0)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    stages: tuple[str, ...] = ()
    parts: Mapping[str, bytes] = field(default_factory=dict, repr=False)
