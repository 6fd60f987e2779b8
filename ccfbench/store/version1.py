"""A run folder of format 1, read as one of today's. Its files are never changed.

There, one file held a fit's scores, metrics and curves, and nothing recorded what made it.
"""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np

from ccfbench.catalog.datasets import definitions
from ccfbench.pipeline.facts import Facts, StepFacts
from ccfbench.store import archive
from ccfbench.store.folder import KEY, Folder, R, read_json
from ccfbench.store.manifest import Manifest
from ccfbench.store.records import Cell, Evaluation, HeldOut, Index, Listed, Prediction


class Version1Folder(Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._listing = read_json(path / "cells" / "index.json")

    def index(self) -> Index | None:
        manifest, listing = self.manifest(), self._listing
        if manifest is None or not isinstance(listing, dict):
            return None
        results = self.path / "results.csv"
        finished = set(KEY.findall(results.read_text("utf-8"))) if results.exists() else set()
        described = {
            name: about | {"features": "none", "notes": "; ".join(about["notes"])}
            for name, about in listing["models"].items()
        }
        return Index(
            manifest=_upgraded(manifest),
            columns=dict.fromkeys(manifest["datasets"], described),
            fits=[
                Listed._make([*place, key, key, key in finished]) for *place, key in listing["fits"]
            ],
        )

    def file(self, kind: Any, key: str) -> Path:
        return super().file(Prediction if kind is Evaluation else kind, key)

    def read(self, kind: type[R], key: str, arrays: bool = True) -> R | None:
        try:
            members: dict[str, Any] = archive.unpack(
                self.file(kind, key).read_bytes(), None if arrays else ["record"]
            )
            if kind is HeldOut:
                found: Any = HeldOut(arrays={name: members[name] for name in ("rows", "labels")})
            elif kind is Prediction:
                found = _prediction(members)
            else:
                found = _evaluation(members, self._listing)
        except Exception:  # These files have no checksum, so damage can raise anything.
            return None
        return cast(R, found)


def _prediction(members: dict[str, Any]) -> Prediction:
    record = json.loads(members["record"])
    sizes, names = record["sizes"], {"scores": "test", "flagged": "flagged"}
    return Prediction(
        identity=None,
        provenance=None,
        facts=Facts(
            sizes["n_train"],
            sizes["n_resampled"],
            steps=[StepFacts(**step) for step in record["steps"]],
            notes=record["notes"],
            history=record.get("history", {}),
            details=record.get("details", {}),
        ),
        probabilities=record["probabilities"],
        held={"test": record["test"]},
        kept=record["kept"],
        arrays={new: members[old] for old, new in names.items() if old in members},
    )


def _evaluation(members: dict[str, Any], listing: dict[str, Any]) -> Evaluation:
    record = json.loads(members["record"])
    if record["status"] != "ok":
        reason = {"status": record["status"], "message": record["message"]}
        cells = dict.fromkeys(listing["thresholds"], reason)
    else:
        cells = record["cells"] if record["scoring"] == listing["scoring"] else {}

    def cell(status: Any, message: str, **values: float) -> Cell:
        return Cell(status=status, message=message, values=record["sizes"] | values)

    curves = json.loads(members.get("curves", b"{}"))
    if "reliability" in curves:
        curves["reliability"] = list(curves["reliability"].values())
    return Evaluation(
        cells={name: cell(**values) for name, values in cells.items()},
        notes=record["notes"],
        traceback=record.get("traceback", ""),
        arrays={name: np.array(values) for name, values in curves.items()},
    )


def _upgraded(manifest: dict[str, Any]) -> Manifest:
    """Fill in what later manifests say, where format 1 tells."""
    for name, about in manifest["datasets"].items():
        options = {"label_noise": about["label_noise"]} if about["label_noise"] else {}
        entries = [item for item in manifest["grid"]["datasets"] if isinstance(item, dict)]
        if any(
            item.get("fraud_rate") and name.startswith(item.get("name") or item.get("use") or "")
            for item in entries
        ):
            options["fraud_rate"] = round(about["frauds"] / about["rows"], 4)
        known = definitions().get(about["origin"])
        about |= {
            "kind": known.kind if known else "",
            "positives": known.positives if known else "frauds",
            "labels": list(dict.fromkeys([*about["labels"], *(known.marks if known else [])])),
            "source": about["origin"] if known else about["title"],
            "split": manifest["split"]["description"],
            "split_kind": manifest["split"]["kind"],
            "options": options,
            "swept": {},
            "entities": [],
            "features_step": "none",
            "new_features": [],
        }
    for named in manifest["components"].values():
        for name, about in named.items():
            about |= {"entry": name, "label": "", "swept": {}, "accepts": "dense"}
    tuned = {(about["tuner"], about["classifier"]) for about in manifest["models"].values()}
    for about in manifest["models"].values():
        # Classifiers that shared a tuner overwrote each other's space.
        is_sure = about["tuner"] and [tuner for tuner, _ in tuned].count(about["tuner"]) == 1
        params = manifest["components"]["tuners"][about["tuner"]]["params"] if is_sure else {}
        about |= {"label": "", "features": "none", "swept": {}, "calibrate": None, "trials": 0}
        about |= {"space": params.get("space", {}), "tuning_metric": None}
    for about in manifest["metrics"].values():
        about["direction_known"] = True
    return cast(Manifest, manifest)
