"""What is checked before a worker is trusted, and what is said when one dies."""

import pytest

from ccfbench.execution.local import pool


def test_a_cluster_worker_with_other_data_code_is_refused(monkeypatch, tmp_path):
    pytest.importorskip("distributed")
    from ccfbench.execution.dask import remote

    monkeypatch.setattr(remote, "__file__", str(tmp_path / "execution" / "dask" / "remote.py"))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "wild.py").write_text("FENCE = 100")
    expected = remote.environment([])
    assert remote.differences(expected) == ""
    (tmp_path / "data" / "wild.py").write_text("FENCE = 10")
    assert "ccfbench's source" in remote.differences(expected)


def test_death_by_a_signal_without_a_name_is_a_message_like_any_other():
    assert pool._death(-40) == "The worker process was killed by signal 40 (unnamed)."
