"""Files as people save them give what the clean file gives."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import covary


@pytest.fixture
def clean(example):
    return pd.read_csv(example, parse_dates=["date"]).drop(columns=["city", "day_id"])[:200]


def command(*arguments):
    line = [sys.executable, "-m", "covary", *map(str, arguments), "--format", "csv"]
    return pd.read_csv(
        io.StringIO(subprocess.run(line, capture_output=True, check=True).stdout.decode())
    )


def save_workbook(frame, path):
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        book.book.add_worksheet("Blank")
        frame.to_excel(book, sheet_name="Days", index=False, startrow=3, startcol=2)
        book.sheets["Days"].write(0, 2, "Rentals, by day")
        frame[:50].to_excel(book, sheet_name="Spring", index=False)


def save_untidy(frame, path):
    frame = frame.rename(columns=lambda name: name.replace("_", " ").title())
    frame.loc[::9, "Weather"] = frame["Weather"][::9].str.upper()
    frame.loc[1, "Weather"] += ". "
    lines = frame.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y").splitlines()
    units = ";".join("mm" if kind.kind in "fi" else "" for kind in frame.dtypes)
    empty = ";" * (frame.shape[1] - 1)
    rows = ["Export", lines[0], units, *lines[1:90], *[empty] * 6, *lines[90:], empty]
    path.write_text("\r\n".join(rows), encoding="utf-16")


def save_turned(frame, path):
    frame.astype({"date": str}).T.to_csv(path, header=False, sep="\t")


@pytest.mark.parametrize("save", [save_workbook, save_untidy, save_turned])
def test_scans_and_predictions_are_those_of_the_clean_file(clean, tmp_path, save):
    clean.to_csv(plain := tmp_path / "plain.csv", index=False)
    save(clean, saved := tmp_path / "saved.xlsx")
    options = ["--transpose"] * (save is save_turned)
    inputs = clean.drop(columns="weather")
    covary.MCRClassifier().fit(inputs, clean.weather).save(tmp_path / "model")
    covary.FeatureGenerator().fit(clean.drop(columns="rentals"), clean.rentals).save(
        tmp_path / "plan"
    )
    for job in [
        ["scan"],
        ["mcr", "predict", "--model", tmp_path / "model"],
        ["features", "apply", "--features-only", "--plan", tmp_path / "plan"],
    ]:
        found, expected = command(*job, saved, *options), command(*job, plain)
        pd.testing.assert_frame_equal(*(own.select_dtypes("number") for own in (found, expected)))


def test_a_sheet_is_chosen_by_name_or_number(clean, tmp_path):
    save_workbook(clean, path := tmp_path / "book.xlsx")
    assert "read the sheet 'Days'; set `sheet` for 'Blank', 'Spring'" in covary.scan(path).summary
    assert [covary.scan(path, sheet=own)["n"].max() for own in ("spring", 3, 2)] == [50, 50, 200]
    with pytest.raises(ValueError, match="no sheet is named 'Autumn'; there are 'Blank', 'Days'"):
        covary.scan(path, sheet="Autumn")


def test_a_cell_in_the_far_corner_costs_nothing(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", *range(30)])
        sheet.write_column(0, 1, ["y", *range(30)])
        sheet.write(1_048_575, 16_383, "stray")
    assert covary.scan(path)["pearson"][0] == pytest.approx(1)


def test_input_beyond_the_limits_is_refused(tmp_path):
    path, megabyte = tmp_path / "table", 1 << 20
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("sheet", "x")
        zipped.filelist[0].file_size = 2000 * megabyte
    for data, cause in [
        (
            gzip.compress(b"a,b\n1,2\n3,4\n") + gzip.compress(b"\n" * 16 * megabyte) * 70,
            "unpacks to",
        ),
        (archive.getvalue(), "unpacks to"),
        (b"a,b\n" + b"1,2\n" * 20_000 + b"3," + b"x" * 17 * megabyte, "line 20002: a cell is over"),
        (b"a,b\n" + b"1,2\n" * 20_000 + b'3,"' + b"x" * 300 * megabyte, "a row is over"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=cause):
            covary.scan(path)
    with path.open("wb") as file:
        file.truncate(5000 * megabyte)
    with pytest.raises(ValueError, match="over 4 GiB"):
        covary.MCRClassifier.load(path)


def test_a_slow_measure_is_announced_before_it_starts():
    with pytest.raises(UserWarning, match="mic is slow on 30000 rows"):
        covary.measure(np.arange(30_000), np.arange(30_000), "mic")


def test_a_cover_sheet_is_passed_over_and_merged_cells_fill_their_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet().write(0, 0, "Quarterly report")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["region", "sales"])
        sheet.merge_range(1, 0, 20, 0, "east")
        sheet.merge_range(21, 0, 40, 0, "west")
        sheet.write_column(1, 1, np.arange(40) / 2)
    assert covary.scan(path)["n"].tolist() == [40]


def test_categories_of_booleans_and_numbers_keep_their_direction(tmp_path):
    high = np.arange(40) >= 20
    levels = {"flag": pd.Categorical(high), "dose": pd.Categorical(np.where(high, 10, 5))}
    pd.DataFrame({**levels, "y": np.arange(40) / 2}).to_parquet(path := tmp_path / "t.parquet")
    assert (covary.scan(path)["pearson"] > 0.8).all()
    assert covary.measure(levels["dose"], np.arange(40), "pearson") > 0.8
