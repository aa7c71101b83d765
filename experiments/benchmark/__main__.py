"""Time this project beside its peers, and print the report.

A whole run also replaces the committed result file and docs/benchmark.md.
"""

from absl import flags

from bioner_tf.files.output import write_text
from experiments.benchmark import report
from experiments.benchmark.run import WORK_FOLDER, Plan, Run
from experiments.harness import script
from experiments.harness.results import write_result
from experiments.peers import options

FLAGS = flags.FLAGS
_NARROWABLE = ("systems", "variants", "cases", "tasks")


def main() -> None:
    chosen = {
        name: tuple(choice for choice in getattr(Plan, name) if choice in FLAGS[name].value)
        for name in _NARROWABLE
    }
    plan = Plan(**chosen, interfaces=FLAGS.interfaces, scale=FLAGS.scale)
    results = Run(plan, FLAGS.vectors, FLAGS.abstracts).results()
    is_whole = plan == Plan()
    path = report.RESULT_FILE if is_whole else WORK_FOLDER / report.RESULT_FILE.name
    write_result(path, results)
    text = report.render(results)
    if is_whole:
        write_text(report.REPORT_FILE, text)
    print(text)


if __name__ == "__main__":
    for name in _NARROWABLE:
        options.define_choices(name, getattr(Plan, name))
    flags.DEFINE_float("scale", Plan.scale, "Shrinks every budget.", lower_bound=0, upper_bound=1)
    flags.DEFINE_bool("interfaces", Plan.interfaces, "Also time the bundled model on raw text.")
    flags.DEFINE_spaceseplist("abstracts", [], "Files of that text. Default: JNLPBA's.")
    options.define_vectors()
    script.run(main)
