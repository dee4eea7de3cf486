"""Real worker processes on loopback."""

import os
import signal
import socket

import numpy as np
import pytest
from distributed import LocalCluster

from locutor.cli.main import main
from locutor.device.errors import LocutorError
from locutor.trainer import cluster
from locutor.trainer.feature_search import SearchPlan, weight_features
from locutor.trainer.run import Run


@pytest.fixture(scope="module")
def workers():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["paper", "tiny"])
def test_a_cluster_gives_the_bytes_of_a_local_run(workers, small_corpus, tmp_path, recipe):
    command = ["train", str(small_corpus), "--recipe", recipe, "--from-scratch", "--effort", "quick"]
    command += ["--guest-rate", "100%", "-o"]
    assert main([*command, str(tmp_path / "here.lct")]) == 0
    assert main([*command, str(tmp_path / "there.lct"), "--cluster", workers.scheduler_address]) == 0
    assert (tmp_path / "there.lct").read_bytes() == (tmp_path / "here.lct").read_bytes()


def test_features_are_sent_once_and_a_killed_worker_changes_nothing(workers, tmp_path):
    features, killed, home = (np.random.default_rng(0).normal(size=(20_000, 6)), tmp_path / "killed", os.getpid())

    def search(run):
        def fitness(weights):
            if os.getpid() != home and (tmp_path / "armed").exists() and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return float(np.mean(features @ weights))

        return weight_features(fitness, 6, SearchPlan(8, 4), run)

    def residents():
        return [name for name in workers.scheduler.worker_plugins if name.startswith("locutor-")]

    expected = search(Run())
    with cluster.cluster_workers(workers.scheduler_address) as remote:

        def armed_after_a_generation(task, items):
            results = remote(task, items)
            (tmp_path / "armed").touch()
            return results

        for _ in range(2):
            np.testing.assert_array_equal(search(Run(workers=armed_after_a_generation)), expected)
        assert len(residents()) == 1
    assert killed.exists()
    assert not residents()


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:  # bound, so that nothing else is listening there
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(LocutorError, match=address), cluster.cluster_workers(address):
            pass
