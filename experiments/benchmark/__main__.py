"""Time this project beside its peers, and print the report.

A run that changes none of the choices also replaces the committed result and docs/benchmark.md.
"""

from absl import flags

from bioner_tf.core.config import VARIANTS
from bioner_tf.files.output import write_text
from experiments.benchmark import report
from experiments.benchmark.run import WORK_FOLDER, Plan, Run
from experiments.benchmark.systems import SYSTEMS, TASKS
from experiments.benchmark.workloads import CASES
from experiments.harness import script
from experiments.harness.results import write_result
from experiments.peers import options

_CHOICES = {"systems": [*SYSTEMS], "variants": [*VARIANTS][::-1], "cases": [*CASES], "tasks": TASKS}


def main(vectors: str | None, abstracts: list[str], interfaces: bool, scale: float) -> None:
    chosen = {
        name: tuple(choice for choice in choices if choice in flags.FLAGS[name].value)
        for name, choices in _CHOICES.items()
    }
    plan = Plan(**chosen, interfaces=interfaces, scale=scale)
    results = Run(plan, vectors, abstracts).results()
    is_usual = plan == Plan()
    write_result(report.RESULT_FILE if is_usual else WORK_FOLDER / report.RESULT_FILE.name, results)
    text = report.render(results)
    if is_usual:
        write_text(report.REPORT_FILE, text)
    print(text)


if __name__ == "__main__":
    for name, choices in _CHOICES.items():
        options.define_choices(name, choices, getattr(Plan, name))
    flags.DEFINE_float("scale", Plan.scale, "Shrinks every budget.", lower_bound=0, upper_bound=1)
    flags.DEFINE_bool("interfaces", Plan.interfaces, "Also time the bundled model on raw text.")
    flags.DEFINE_spaceseplist("abstracts", [], "Files of that text. Default: JNLPBA's.")
    options.define_vectors()
    script.run(main)
