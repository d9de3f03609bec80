import os
import signal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from tables import assert_alike, drifting, save_parts

import covary

# A cluster's sockets are closed by the collector, some time after the test that opened them.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options)
    with cluster, Client(cluster) as client:
        assert len(set(client.run(os.getpid).values())) == 2
        yield client


@pytest.fixture
def death(client, tmp_path_factory):
    """Kill the first worker to finish a task of the named step, with that result on it."""
    mark = tmp_path_factory.mktemp("death") / "died"

    def arrange(step):
        class Killer(WorkerPlugin):
            def transition(self, key, start, finish, **_):
                if (start, finish) == ("executing", "memory") and str(key).startswith(step):
                    try:
                        mark.touch(exist_ok=False)
                    except FileExistsError:
                        return
                    os.kill(os.getpid(), signal.SIGKILL)

        client.register_plugin(Killer(), name="killer")

    yield arrange
    assert mark.exists()


def wide():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(150, 300)) + rng.normal(size=(150, 1)) * rng.uniform(-1, 1, 300)
    values[rng.random(150) < 0.2, :3] = np.nan
    return pd.DataFrame(values).assign(kind=rng.choice(["oak", "elm", "ash"], 150))


@pytest.mark.parametrize("options", [{}, {"target": "kind", "top": 20}, {"given": 5, "top": 30}])
def test_a_wide_table_gives_the_same_rows(client, options):
    frame = wide().iloc[:, -60:].join(wide()[5]) if "given" in options else wide()
    found, expected = covary.dask.scan(frame, **options), covary.scan(frame, **options)
    pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas(), check_exact=True)
    assert found.summary == expected.summary


def test_partitions_and_files_give_the_scan_of_the_whole(client, tmp_path):
    frame = drifting()
    whole, parts = covary.scan(frame), dd.from_pandas(frame, npartitions=6)
    save_parts(frame, tmp_path, "parquet", 5)
    for data in parts, tmp_path:
        assert_alike(covary.dask.scan(data, client=client), whole)
    later = parts[parts.day > "2021-01-01"].drop(columns="row")
    assert_alike(covary.dask.scan(later), covary.scan(later.compute()))
    with pytest.raises(ValueError, match="no column is named 'wav'"):
        covary.dask.scan(parts, "wav")


def test_a_classifier_merges_to_that_of_the_whole(client):
    frame = drifting(3000).drop(columns=["key", "row", "size"]).astype({"late": "category"})
    parts, inputs = dd.from_pandas(frame, npartitions=14), frame.drop(columns="batch")
    expected = covary.MCRClassifier().fit(inputs, frame.batch).predict_proba(inputs)
    found = covary.dask.fit(covary.MCRClassifier(), parts, "batch").predict_proba(inputs)
    assert found == pytest.approx(expected, abs=1e-8)


def test_a_worker_may_die_in_a_wide_scan(client, death):
    death("_screen")
    found, expected = covary.dask.scan(wide()), covary.scan(wide())
    pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas(), check_exact=True)


def test_a_worker_may_die_in_a_long_scan(client, death):
    death("_count")
    assert_alike(
        covary.dask.scan(dd.from_pandas(drifting(), npartitions=6)), covary.scan(drifting())
    )
