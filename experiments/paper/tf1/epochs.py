"""What a TensorFlow 1.14 run leaves in its job's folder after each epoch."""

from pathlib import Path

WEIGHTS_FILE = "weights.npz"
OPTIMIZER_FILE = "optimizer.npz"  # kept for the last epoch only
OUTCOME_FILE = "outcome.json"  # the mean loss, and the tag ids predicted for each held-out split
HELD_OUT = ("validation", "test")


def epoch_folder(job_folder: Path, epoch: int) -> Path:
    return job_folder / f"epoch-{epoch}"


def finished_epochs(job_folder: Path) -> int:
    count = 0
    while epoch_folder(job_folder, count + 1).is_dir():
        count += 1
    return count
