"""What is said of a folder that was run again."""

from types import SimpleNamespace

import pandas as pd

from ccfbench.api.agreement import agreement


def one_cell(headline, version=2, digest="same", **scores):
    cell = {"dataset": "a", "method": "lr", "protocol": "honest", "repeat": 0, "fold": 0}
    manifest = {
        "format_version": version,
        "grid": {"metric": headline},
        "metrics": scores,
        "datasets": {"a": {"digest": digest}},
        "libraries": {},
    }
    table = pd.DataFrame([cell | scores | {"status": "ok"}])
    return SimpleNamespace(path="old", table=table, manifest=manifest)


def test_the_largest_gap_is_named_unless_the_new_run_lacks_the_headline_metric():
    earlier = one_cell("mine", mine=0.5, f1=0.5)
    said = agreement(earlier, one_cell("mine", mine=0.75, f1=0.5))
    assert said.endswith("The largest gap in mine is 0.25, for lr on a.")
    said = agreement(earlier, one_cell("f1", f1=0.6))
    assert said == "The numbers differ from old in 1 of 1 cells."


def test_the_data_are_blamed_only_if_their_digests_can_be_compared():
    again = one_cell("f1", f1=0.6)
    assert "data of a are not the same" in agreement(one_cell("f1", 2, "other", f1=0.5), again)
    assert "not the same" not in agreement(one_cell("f1", 1, "other", f1=0.5), again)
