import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from tables import assert_alike, drifting, save_parts

import covary


@pytest.fixture(scope="module")
def frame():
    return drifting()


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("parts", [1, 5])
def test_a_streamed_file_or_folder_gives_the_scan_of_the_whole(frame, tmp_path, ending, parts):
    paths = save_parts(frame, tmp_path, ending, parts)
    path = paths[0] if parts == 1 else tmp_path
    whole, found = covary.scan(path), covary.scan(path, memory="2MB")
    assert "Streamed" not in whole.summary
    assert "Streamed in 2 passes" in found.summary
    assert list(found.columns)[-3:] == ["pearson", "spearman_binned", "dcor_binned"]
    assert_alike(found, whole)
    # A folder that fits is read whole, and so is exact.
    expected = covary.scan(paths[0] if parts == 1 else frame.astype({"size": str}))
    assert whole.skipped == expected.skipped == found.skipped
    if ending != "parquet":
        assert whole["strength"] == pytest.approx(expected["strength"], abs=1e-5)
    assert "wave" in found["shape_label"]
    assert "dcor_binned" in found.report()


def test_a_target_ordered_levels_and_many_tiles(frame, tmp_path):
    noise = np.random.default_rng(0).normal(size=(len(frame), 14))
    wide = frame.join(pd.DataFrame(noise + frame[["wave"]].to_numpy()).add_prefix("n"))
    [path] = save_parts(wide, tmp_path, "parquet", 1)
    for target, passes in [(None, 4), ("size", 2)]:
        found = covary.scan(path, target, memory=2_000_000, threads=1)
        assert f"Streamed in {passes} passes" in found.summary
        assert_alike(found, covary.scan(path, target))
        assert (covary.scan(path, target, memory="2MB")["p_value"] == found["p_value"]).all()


def test_what_cannot_be_streamed_is_named(frame, tmp_path):
    first, second = save_parts(frame, tmp_path, "csv", 2)
    for options, cause in [({"given": "wave"}, "given columns"), ({"measures": "xi"}, "measures")]:
        with pytest.raises(ValueError, match=f"must be streamed.*{cause}"):
            covary.scan(first, memory="1MB", **options)
    with first.open("a") as file:
        file.write("1,2\n")
    with pytest.raises(ValueError, match=f"line {len(frame) // 2 + 2}: 2 fields"):
        covary.scan(first, memory="1MB")
    frame.drop(columns="wave").to_csv(first, index=False)
    with pytest.raises(ValueError, match=f"{second.name}.*'wave' is in some files"):
        covary.scan(tmp_path)


@pytest.mark.parametrize("features", ["linear", "basis"])
def test_a_streamed_classifier_is_that_of_all_the_rows(frame, tmp_path, features):
    (folder := tmp_path / "parts").mkdir()
    save_parts(frame, folder, "csv", 3)
    chances = []
    for budget in [], ["--memory", "1MB"]:
        line = ["mcr", "fit", folder, "--target=size", "--features", features, *budget]
        command = [sys.executable, "-m", "covary", *line, "-o", tmp_path / "model"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "24,000 rows in 3 classes" in said
        assert ("a random" in said) == (bool(budget) and features == "basis")
        chances.append(covary.MCRClassifier.load(tmp_path / "model").predict_proba(frame[::50]))
    assert np.abs(chances[0] - chances[1]).mean() < (1e-9 if features == "linear" else 0.01)
