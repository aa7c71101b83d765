"""The systems that are timed, and the settings among which each gets its best."""

from dataclasses import dataclass
from typing import NamedTuple

from experiments.peers.environments import OWN

OURS = "ours"
CORES = 2
TRAINING, TAGGING, LATENCY = TASKS = ("training", "tagging", "latency")


class Threads(NamedTuple):
    """Threads in and between operations. Several processes get a core each; only tagging can."""

    intra: int
    inter: int
    processes: int = 1


class Setting(NamedTuple):
    threads: Threads
    slots: int  # a tagging batch's size in padded tokens; 0 where the system forms its own


_ONE_A_CORE = Threads(1, 1, processes=CORES)
_TENSORFLOW_THREADS = (Threads(CORES, CORES), Threads(1, CORES), _ONE_A_CORE)


@dataclass(frozen=True)
class System:
    title: str
    description: str
    environment: str
    threads: tuple[Threads, ...]
    slots: tuple[int, ...]
    # A system with a network of its own is not trained, and is timed beside one variant only.
    has_our_network: bool = True

    def settings(self, task: str) -> list[Setting]:
        if task == TAGGING:
            return [Setting(threads, slots) for threads in self.threads for slots in self.slots]
        if task == LATENCY:  # Of several processes, the first answers.
            return [Setting(threads, self.slots[0]) for threads in self.threads]
        single = [threads for threads in self.threads if threads.processes == 1]
        return [Setting(threads, 0) for threads in single] if self.has_our_network else []


PEERS = ("tf1", "keras", "torch", "spacy")

# Each key names a module of `runners`.
SYSTEMS = {
    OURS: System(
        "bioner-tf",
        "packed recurrence, with the CRF",
        OWN,
        threads=(Threads(1, CORES), _ONE_A_CORE),
        slots=(0,),
    ),
    "tf1": System(
        "TF 1.14",
        "the paper's stack: padded batches, with the CRF and its sparse Adam",
        "tf1",
        threads=_TENSORFLOW_THREADS,
        slots=(1000, 3000),
    ),
    "keras": System(
        "Keras 3",
        "stock layers on padded batches; less work, having no CRF",
        OWN,
        threads=_TENSORFLOW_THREADS,
        slots=(1000, 3000),
    ),
    "torch": System(
        "PyTorch",
        "`nn.LSTM` on packed sequences, `SparseAdam` for the table; less work, having no CRF",
        "torch",
        threads=(Threads(CORES, 1), Threads(1, 1), _ONE_A_CORE),
        slots=(2000, 6000),
    ),
    "spacy": System(
        "spaCy",
        "the recogniser of `en_core_web_lg` alone; another, smaller network, decoded greedily",
        "stand-in",
        threads=(_ONE_A_CORE,),
        slots=(1000, 4000),
        has_our_network=False,
    ),
}
