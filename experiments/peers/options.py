"""The flags that the comparison, the benchmark and the baseline have in common."""

from collections.abc import Sequence

from absl import flags


def define_vectors() -> None:
    flags.DEFINE_string("vectors", None, "A word-vector file. Default: download glove.840B.300d.")


def define_choices(name: str, choices: Sequence[str], usual: Sequence[str] = ()) -> None:
    """A comma-separated flag `name` that picks among `choices`: the `usual` ones, or else all."""
    flags.DEFINE_list(name, list(usual or choices), f"Any of {','.join(choices)}.")
    message = f"choose one or more of {','.join(choices)}"
    flags.register_validator(name, lambda chosen: chosen and set(chosen) <= set(choices), message)
