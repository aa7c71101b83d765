"""Train the teachers and students of the bundled models. Run again, it goes on where it stopped."""

import argparse
from pathlib import Path

from experiments.release.teaching.gpu.school import School
from experiments.release.teaching.gpu.settings import STUDENTS, TEACHERS, LanguageModelSettings

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("runs/teaching"))
    parser.add_argument("--models", nargs="*", choices=STUDENTS, default=list(STUDENTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()
    school = School(args.folder, LanguageModelSettings())
    for task in args.models:
        school.students(task, TEACHERS[task], STUDENTS[task], args.seeds)
