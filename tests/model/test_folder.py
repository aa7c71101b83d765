import json
import shutil

import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.model.folder import load_model, read_arrays, save_model


@pytest.fixture
def folder(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "model")


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_round_trip_loses_nothing(folder, tmp_path, dtype):
    model = load_model(folder)
    model.network.word_table.assign(np.float32(model.network.word_table.numpy().astype(dtype)))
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


def test_files_of_different_models_do_not_mix(folder):
    names = json.loads((folder / "vocabulary.json").read_text())
    (folder / "vocabulary.json").write_text(json.dumps(names | {"words": names["words"][1:]}))
    with pytest.raises(BionerError, match="word_table does not fit"):
        load_model(folder)


def test_a_pickle_is_refused(folder):
    arrays = read_arrays(folder / "weights.npz") | {"word_table": np.array([{}], object)}
    np.savez(folder / "weights.npz", **arrays)
    with pytest.raises(BionerError, match="allow_pickle"):
        load_model(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(BionerError, match="upgrade"):
        load_model(folder)
