import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.files.arrays import read_arrays
from bioner_tf.files.parts import model_files, write_parts
from bioner_tf.files.stored import BUNDLED, reading
from bioner_tf.model.folder import load_model, save_model
from bioner_tf.model.inheritance import inherit_stages


@pytest.fixture
def folder(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


@pytest.fixture
def unchecked(tmp_path):
    """A folder from before checksums."""
    stored = Path(__file__).parents[1] / "fixtures/released/0.4.0/paper/model"
    return shutil.copytree(stored, tmp_path / "old")


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_round_trip_loses_nothing(folder, tmp_path, dtype):
    model = load_model(folder)
    model.network.encoder.word_table.assign(
        np.float32(model.network.encoder.word_table.numpy().astype(dtype))
    )
    save_model(model, tmp_path / "copy")
    copy = load_model(tmp_path / "copy")
    assert read_arrays(tmp_path / "copy" / "weights.npz")["word_table"].dtype == dtype
    for field in ("vocabulary", "calibration", "provenance"):
        assert getattr(copy, field) == getattr(model, field)
    for ours, theirs in zip(copy.network.weights, model.network.weights, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("name", ["model.json", "vocabulary.json", "weights.npz"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "list"])
def test_damage_is_one_line_that_names_the_file(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes({"empty": b"", "cut": content[:-40], "list": b"[]"}[damage])
    with pytest.raises(BionerError, match=name) as caught:
        load_model(folder)
    assert "\n" not in str(caught.value)


def test_a_flipped_bit_is_noticed(folder):
    content = bytearray((folder / "weights.npz").read_bytes())
    content[500] ^= 1
    (folder / "weights.npz").write_bytes(content)
    with pytest.raises(BionerError, match="damaged"):
        load_model(folder)


def test_no_flipped_byte_in_the_archives_directory_gives_a_traceback(unchecked):
    path = unchecked / "weights.npz"
    content, whole, refused = path.read_bytes(), read_arrays(path), 0
    first = content.index(b"PK\x01\x02")
    for place in (*range(first, first + 130), *range(len(content) - 22, len(content))):
        for flip in (0x01, 0x40, 0xFF):
            path.write_bytes(
                content[:place] + bytes([content[place] ^ flip]) + content[place + 1 :]
            )
            try:
                with reading(path):
                    arrays = read_arrays(path)
                    found = {name: arrays[name] for name in whole}
            except BionerError as error:
                refused += 1
                assert "damaged" in str(error) and "\n" not in str(error)
            else:
                np.testing.assert_equal(found, whole)
    assert refused > 100


@pytest.mark.parametrize("bundled", [False, True])
@pytest.mark.parametrize("key", ["words", "characters", "labels"])
def test_a_vocabulary_of_other_weights_is_refused_though_it_fits(folder, tmp_path, bundled, key):
    if bundled:
        folder = shutil.copytree(BUNDLED, tmp_path / "bundled")
    names = json.loads((folder / "vocabulary.json").read_text())
    (folder / "vocabulary.json").write_text(json.dumps(names | {key: names[key][::-1]}))
    with pytest.raises(BionerError, match=r"vocabulary.json: .*another model"):
        load_model(folder)


def test_so_are_the_weights_of_another_model(folder):
    arrays = read_arrays(folder / "weights.npz")
    np.savez(folder / "weights.npz", **arrays | {"dense.bias": -arrays["dense.bias"]})
    with pytest.raises(BionerError, match=r"weights.npz: .*another model"):
        load_model(folder)


def test_files_that_an_editor_laid_out_anew_still_open(folder):
    before = load_model(folder).vocabulary
    for path in (folder / "vocabulary.json", folder / "model.json"):
        text = json.dumps(json.loads(path.read_text()), indent=2, ensure_ascii=False)
        path.write_text(text, "utf-8-sig", newline="\r\n")
    assert load_model(folder).vocabulary == before


def test_without_checksums_files_of_other_sizes_still_do_not_mix(unchecked):
    names = json.loads((unchecked / "vocabulary.json").read_text())
    (unchecked / "vocabulary.json").write_text(json.dumps(names | {"words": names["words"][1:]}))
    with pytest.raises(BionerError, match="word_table does not fit"):
        load_model(unchecked)


def test_a_pickle_is_refused(unchecked):
    arrays = read_arrays(unchecked / "weights.npz") | {"word_table": np.array([{}], object)}
    np.savez(unchecked / "weights.npz", **arrays)
    with pytest.raises(BionerError, match="allow_pickle"):
        load_model(unchecked)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(BionerError, match="upgrade"):
        load_model(folder)


@pytest.fixture
def with_parts(trained_folder, tmp_path):
    parts = {"names.json.gz": b"\x1f\x8b names", "relations.npz": b"head"}
    model = dataclasses.replace(load_model(trained_folder), stages=("relate", "link"), parts=parts)
    save_model(model, tmp_path / "whole")
    return tmp_path / "whole"


def test_stages_and_parts_are_stored_as_they_are(with_parts):
    model = load_model(with_parts)
    assert model.stages == ("link", "relate")
    assert model.parts == {"names.json.gz": b"\x1f\x8b names", "relations.npz": b"head"}
    assert (with_parts / "names.json.gz").read_bytes() == b"\x1f\x8b names"
    listed = model_files((with_parts / "model.json").read_bytes(), with_parts)
    assert sorted(listed) == sorted(file.name for file in with_parts.iterdir())


def test_an_older_folder_has_none(unchecked):
    model = load_model(unchecked)
    assert (model.stages, model.parts) == ((), {})


def test_a_changed_or_missing_part_is_refused(with_parts):
    (with_parts / "relations.npz").write_bytes(b"another")
    with pytest.raises(BionerError, match=r"relations.npz: .*another model"):
        load_model(with_parts)
    (with_parts / "relations.npz").unlink()
    with pytest.raises(BionerError, match=r"relations.npz: .*missing"):
        load_model(with_parts)


@pytest.mark.parametrize(
    "name", ["../x", "/x", "a/b", "a\\b", "..", "", "c:x", "x\n", "model.json"]
)
def test_no_part_lies_outside_the_folder(with_parts, name):
    with pytest.raises(ValueError, match="no name for a part"):
        write_parts((), {name: b""}, with_parts)
    path = with_parts / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"parts": {name: ""}}))
    with pytest.raises(BionerError, match=r"model.json: .*no name for a part"):
        load_model(with_parts)
    with pytest.raises(BionerError, match="no name for a part"):
        model_files(path.read_bytes(), path)


def test_a_mistyped_stage_is_named(folder):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"stages": ["linking"]}))
    with pytest.raises(BionerError, match=r"model.json: no stage is named 'linking'; choose from"):
        load_model(folder)


def test_fine_tuning_keeps_all_but_the_relation_head(with_parts, trained_folder, caplog):
    parent, tuned = load_model(with_parts), load_model(trained_folder)
    with_head = dataclasses.replace(tuned, stages=("relate",), parts={"relations.npz": b"new"})
    child = inherit_stages(with_head, parent)
    assert (child.stages, child.parts["relations.npz"]) == (("link", "relate"), b"new")
    assert not caplog.text
    child = inherit_stages(tuned, parent)
    assert (child.stages, list(child.parts)) == (("link",), ["names.json.gz"])
    assert "but not relate" in caplog.text
    others = tuple(f"new {label}" for label in tuned.vocabulary.labels)
    vocabulary = dataclasses.replace(tuned.vocabulary, labels=others)
    assert inherit_stages(dataclasses.replace(tuned, vocabulary=vocabulary), parent).stages == ()
