"""The steps in their order. Each keeps its result in the folder, and is not done twice."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from experiments.release.teaching import material as materials
from experiments.release.teaching.gpu.fitting import DEVICE, fit, on_device
from experiments.release.teaching.gpu.language_model import LanguageModel
from experiments.release.teaching.gpu.lessons import make_lessons
from experiments.release.teaching.gpu.settings import (
    LanguageModelSettings,
    StudentSettings,
    TeacherSettings,
)
from experiments.release.teaching.gpu.student import Student
from experiments.release.teaching.gpu.teacher import Course, Reader, Teacher
from experiments.release.teaching.gpu.text import Spellings, commonest, sentences_of


class School:
    """Trains the language model at once, and teachers and students when asked.

    Args:
        folder: has the material, and gets the results.
        settings: the language model's.
    """

    def __init__(self, folder: Path, settings: LanguageModelSettings) -> None:
        self._folder, self._material = folder, materials.load(folder)
        self._spellings = Spellings(self._material, *commonest(self._material, settings.words))
        self._text = on_device(self._material.tokens[: self._material.training_tokens])
        torch.manual_seed(1)
        model = LanguageModel(settings, self._spellings).to(DEVICE)
        losses = model.losses(self._text)
        self._record = self._kept(
            "language-model",
            model,
            {"settings": dataclasses.asdict(settings), "tokens": len(self._text)},
            lambda: fit("language model", model, losses, settings.steps, settings.learning_rate),
        )
        self._reader = Reader(self._material, model)

    def teachers(
        self, task: str, staff: Sequence[TeacherSettings]
    ) -> tuple[list[Teacher], dict[str, Any]]:
        """A teacher of the `task` for each of the settings `staff`, and the record of them all."""
        course = Course(self._reader, task)

        def teacher(seed: int, settings: TeacherSettings) -> tuple[Teacher, dict[str, Any]]:
            torch.manual_seed(seed)
            name, model = f"{task}-teacher-{seed}", course.new_teacher(settings)
            losses, schedule = course.losses(model, seed), (settings.steps, settings.learning_rate)
            return model, self._kept(
                name,
                model,
                {"settings": dataclasses.asdict(settings)},
                lambda: fit(name, model, losses, *schedule, lambda: course.dev_f1([model])),
                self._record,
            )

        models, records = zip(*(teacher(*each) for each in enumerate(staff, 1)), strict=True)
        together = {"dev_f1": course.dev_f1(models), "temperature": course.temperature(models)}
        print(f"{task}'s teachers together:", together, flush=True)
        return list(models), together | {"each": records}

    def students(
        self,
        task: str,
        staff: Sequence[TeacherSettings],
        settings: StudentSettings,
        seeds: Sequence[int],
    ) -> None:
        """Write `<task>-<seed>.npz` for `adopt`, for each of the `seeds` that lacks it.

        Args:
            task: "pubmed" or "jnlpba".
            staff: the settings of its teachers.
            settings: the students'.
            seeds: each sets the first weights, the order of batches and the dropout.
        """
        if not (seeds := [s for s in seeds if not (self._folder / f"{task}-{s}.npz").exists()]):
            return
        material, reader = self._material, self._reader
        teachers, record = self.teachers(task, staff)
        spellings, table = self._vocabulary(settings)
        lessons = make_lessons(reader, task, teachers, record["temperature"], settings, spellings)
        dev = sentences_of(material, material.sentences(*material.parts_of(task, is_dev=True)))
        tokens = reader.tokens
        if settings.gold_copies:
            tokens = spellings.with_mark[tokens].where(on_device(material.marks) > 0, tokens)
        used = [*material.parts_of(task), *material.parts_of("")]
        shared = {
            "settings": dataclasses.asdict(settings),
            "documents": {part.name: part.end - part.first for part in used},
            "epoch_tokens": sum(lesson.tokens.numel() for lesson in lessons),
            "epoch_steps": len(lessons),
            "device": torch.cuda.get_device_name() if DEVICE.type == "cuda" else "CPU",
            "language_model": self._record,
            "teachers": record,
        }
        names = {"words": spellings.words, "characters": spellings.characters}
        names["labels"] = material.labels[task]

        def student(seed: int) -> None:
            torch.manual_seed(seed)
            model = Student(settings, spellings, table, len(teachers[0].transitions)).to(DEVICE)
            history = fit(
                *(f"{task}-{seed}", model, model.losses(lessons, seed)),
                *(settings.steps, settings.learning_rate),
                lambda: model.dev_f1(tokens, reader.tags, dev),
            )
            notes = {"vocabulary": names, "teaching": shared | {"seed": seed, "history": history}}
            draft = self._folder / f".{task}-{seed}.npz"
            np.savez(draft, notes=materials.as_array(notes), **model.arrays())
            draft.rename(draft.with_name(draft.name[1:]))

        for seed in seeds:
            student(seed)

    def _vocabulary(self, settings: StudentSettings) -> tuple[Spellings, Tensor]:
        if settings.vectors_of is None:
            table = self._reader.language_model.word_table(settings.word_dim, self._text)
            return self._spellings, table
        names = json.loads(Path(settings.vectors_of, "vocabulary.json").read_bytes())
        with np.load(Path(settings.vectors_of, "weights.npz")) as weights:
            table = torch.tensor(weights["word_table"], dtype=torch.float, device=DEVICE)
        return Spellings(self._material, names["words"], names["characters"]), table

    def _kept(
        self,
        name: str,
        model: nn.Module,
        record: dict[str, Any],
        train: Callable[[], list[dict[str, float]]],
        source: object = None,
    ) -> dict[str, Any]:
        """Train the model, or load it if it was trained with this record from this source."""
        digest = hashlib.sha256(json.dumps([record, source]).encode()).hexdigest()[:8]
        path = self._folder / f"{name}-{digest}.pt"
        if not path.exists():
            history, draft = train(), path.with_suffix(".draft")
            torch.save({"history": history, "weights": model.state_dict()}, draft)
            draft.rename(path)
        stored = torch.load(path, DEVICE, weights_only=True)
        model.load_state_dict(stored["weights"])
        model.eval()
        return record | {"history": stored["history"]}
