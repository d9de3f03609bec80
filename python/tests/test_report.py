"""`Scan.report`, a scan in a notebook, and `plot`. The page itself is tested in a browser."""

import html
import pickle
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import covary
from covary import _native


def test_a_report_is_the_commands_and_outlives_its_file(example, tmp_path):
    copy = shutil.copy(example, tmp_path / "rides.csv")
    command = ["covary", "scan", str(copy), "-o", str(tmp_path / "out.csv")]
    assert _native.command([*command, "--report", str(tmp_path / "command.html")]) == 0
    found = covary.scan(copy)
    copy.unlink()
    assert found.report(tmp_path / "python.html") is None
    saved = (tmp_path / "python.html").read_bytes()
    assert saved == (tmp_path / "command.html").read_bytes() == found.report().encode()
    assert "<title>Rides &amp; more" in found.report(title="Rides & more")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        found.report(copy)
    with pytest.raises(FileNotFoundError):
        found.report(tmp_path / "absent" / "out.html")


def test_a_report_shows_the_data_as_it_was_scanned(rng):
    x = rng.normal(size=300)
    data = {"x": x, "y": np.where(x > 2, np.nan, x**2)}
    before, found = covary.scan(data).report(), covary.scan(data)
    x[:] = 0
    del data
    assert found.report() == before == pickle.loads(pickle.dumps(found)).report()
    assert "y falls and then rises as x grows" in before


def test_a_notebook_gets_one_sandboxed_frame(rng):
    x = rng.normal(size=100)
    found = covary.scan({'"><script>alert(1)</script>': x, "y": x + rng.normal(size=100)})
    for shown in (found, found.report()):
        frame = (
            r'<iframe [^>]*sandbox="allow-scripts"[^>]* srcdoc="([^"]*)"></iframe>(<p>[^<]*</p>)?'
        )
        assert html.unescape(re.fullmatch(frame, shown._repr_html_())[1]) == found.report()
    assert len(repr(found.report())) < 80


def test_a_plot_takes_its_columns_names(example, tmp_path):
    bikes = pd.read_csv(example)
    plot = covary.plot(bikes["weather"], bikes["rentals"])
    plot.save(tmp_path / "plot.svg")
    texts = {element.text for element in ElementTree.parse(tmp_path / "plot.svg").iter()}
    assert {"weather", "rentals", "rain"} <= texts
    assert plot._repr_svg_() == plot.svg()
    assert "rain ┤" in str(plot)
    assert max(map(len, plot.text(40).splitlines())) == 40
    with pytest.raises(ValueError, match="no row"):
        covary.plot([1, 2, None], [None, None, 3])
    with pytest.raises(ValueError, match="rows"):
        covary.plot([1, 2, 3], [1, 2])
