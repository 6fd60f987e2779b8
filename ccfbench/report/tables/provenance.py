"""Tables of what ran, on which data, and where."""

from collections.abc import Iterator, Mapping
from statistics import median_low, mode
from typing import TYPE_CHECKING, Any

import pandas as pd

from ccfbench.report.document import Cell, Column, Row, Table
from ccfbench.report.formats import (
    MISSING,
    grouped,
    is_number,
    number_cell,
    setting,
    settings,
    shorten,
)
from ccfbench.report.parts import data_changes, parameters
from ccfbench.report.searches import Search, candidates
from ccfbench.report.tables.cells import first_fits
from ccfbench.report.view import View
from ccfbench.store.manifest import Manifest

if TYPE_CHECKING:
    from ccfbench.store.run import Run


def _texts(*titles: str) -> list[Column]:
    return [Column(title, False) for title in titles]


def _by_dataset(
    manifest: Manifest, name: str, caption: str, titles: list[str], rows: list[list[str]]
) -> Table:
    """Return a table of text whose rows start with a data set, unless there is only one."""
    if len(manifest["datasets"]) == 1:
        return Table(name, caption, _texts(*titles), [row[1:] for row in rows])
    return Table(name, caption, _texts("Data set", *titles), rows)


def datasets(view: View, manifest: Manifest) -> Table:
    """Return the size and kind of each data set."""
    described = manifest["datasets"]
    not_all_fraud = any(name in view.positives for name in described)
    rows: list[Row] = []
    for name, about in described.items():
        labels = list(view.data_labels.get(name, about["labels"]))
        if name in view.positives:
            labels.insert(0, "credit risk")
        elif about["kind"] == "real fraud":
            labels.insert(0, "real")
        rows.append(
            [
                view.label(name),
                *(number_cell(about[key], 0) for key in ("rows", "frauds")),
                number_cell(100 * about["frauds"] / about["rows"], 2),
                number_cell(len(about["features"]), 0),
                ", ".join(labels) or MISSING,
            ]
        )
    positives = "Positives" if not_all_fraud else "Frauds"
    numbers = map(Column, ["Rows", positives, "Rate (%)", "Features"])
    notes = ["Features are the table's own, before categories are encoded."]
    changes = ((text, name) for name, about in described.items() for text in data_changes(about))
    notes += [
        f"{view.some_of(names, described)}: {text}." for text, names in grouped(changes).items()
    ]
    notes += view.positives_notes(described)
    columns = [*_texts("Data set"), *numbers, *_texts("Kind")]
    return Table("datasets", "The data sets.", columns, rows, note=" ".join(notes))


def sources(view: View, manifest: Manifest) -> Table:
    """Return where each data set came from and how it was read."""

    def facts(about: dict[str, Any]) -> Iterator[tuple[str, str]]:
        yield "Source", ". ".join(filter(None, [about["title"].rstrip("."), about["credit"]]))
        roles = "; ".join(f"{role}: {column}" for role, column in about["roles"].items())
        yield "Columns", f"{roles}; fraud is {about['positive']}"
        yield "Not features", "; ".join(f"{c} ({why})" for c, why in about["left_out"].items())
        yield "Equal rows", about["copies"]
        yield "Windows", about["windows"]
        yield "Digest", about["digest"]

    rows = [
        [view.label(name), topic, shorten(text, 900)]
        for name, about in manifest["datasets"].items()
        for topic, text in facts(about)
        if text
    ]
    caption = "Source and treatment of the data."
    return _by_dataset(manifest, "sources", caption, ["Topic", "Detail"], rows)


def audit(view: View, manifest: Manifest) -> Table | None:
    """Return what the audit of the user's own data found."""
    rows = [
        [
            view.label(name),
            found["column"] or MISSING,
            found["action"],
            shorten(found["message"], 600),
        ]
        for name, about in manifest["datasets"].items()
        for found in about["findings"]
    ]
    caption, titles = "What the audit of the data found.", ["Column", "Action", "Finding"]
    return _by_dataset(manifest, "audit", caption, titles, rows) if rows else None


def components(view: View, manifest: Manifest, found: Mapping[str, Search]) -> Table | None:
    """Return each component as it ran. Tuned parameters are marked so."""
    models = [m for m, about in manifest["models"].items() if m in found or not about["tuner"]]
    in_force = parameters(manifest, models, found)
    rows = []
    for kind, named in manifest["components"].items():
        for name, about in named.items():
            code = f"{about['implementation']}: {about['target'].rpartition(':')[2]}"
            remarks = [about["summary"], about["note"]]
            if about["status"] == "reconstruction":
                remarks.append("Reconstructed from an incomplete description")
            described = ". ".join(remark.rstrip(".") for remark in remarks if remark)
            values = shorten(in_force.get(name, settings(about["params"])), 600) or "defaults"
            rows.append([view.label(name), kind[:-1], code, values, described or MISSING])
    columns = _texts("Name", "Kind", "Implementation", "Parameters", "Description")
    note = "Parameters not listed have their defaults."
    return (
        Table("components", "The components as they ran.", columns, rows, note=note)
        if rows
        else None
    )


def _typical(values: list[Any]) -> Cell:
    """Return the middle number if most values are numbers, or else the commonest value."""
    if not values:
        return Cell(MISSING)
    numbers = [value for value in values if is_number(value)]
    if len(numbers) > len(values) / 2:
        middle = median_low(numbers)
        return Cell(setting(middle), middle)
    return Cell(mode(setting(value) for value in values if not is_number(value)))


def tuning(view: View, found: Mapping[str, Search]) -> Table | None:
    """Return each tuned model's budget and space, and what it chose on each data set."""
    names = list(dict.fromkeys(dataset for search in found.values() for dataset in search.chosen))
    rows: list[Row] = []
    starts = []
    for model, search in found.items():
        starts.append(len(rows))
        for key, values in search.space.items():
            owner, parameter = search.owner(key)
            if owner != search.classifier:
                parameter = f"{view.label(owner)}: {parameter}"
            chosen = [[c[key] for c in search.chosen.get(name, []) if key in c] for name in names]
            opening: Row = [view.method(model), parameter, number_cell(search.trials or None, 0)]
            rows.append([*opening, candidates(values), *map(_typical, chosen)])
    columns = [*_texts("Method", "Parameter"), Column("Trials"), *_texts("Space")]
    columns += [Column(view.label(name), group="Chosen on") for name in names]
    caption = view.caption(
        "Tuning budgets, search spaces and chosen values.",
        "Each split is tuned on its own training rows; shown is the median of the numbers chosen, "
        "or the commonest choice.",
        datasets=names,
        methods=found,
    )
    return Table("tuning", caption, columns, rows, keys=2, breaks=starts[1:]) if rows else None


def pipelines(view: View, manifest: Manifest, table: pd.DataFrame) -> Table | None:
    """Return the steps of the methods whose names do not spell them out."""
    rows: list[Row] = []
    for name in table.loc[table["pipeline"].astype(bool), "model"].unique():
        model = manifest["models"][name]
        steps = [*(step for _, step in model["steps"]), model["classifier"] or "given scores"]
        tuner = f", tuned by {view.label(model['tuner'])}" if model["tuner"] else ""
        rows.append([view.method(name), " → ".join(map(view.label, steps)) + tuner])
    caption = "The steps of the named pipelines."
    return Table("pipelines", caption, _texts("Pipeline", "Steps"), rows) if rows else None


def notes(view: View, table: pd.DataFrame) -> Table | None:
    """Return what methods said of their own fits, such as that an approximation ran."""
    said = table.loc[table["notes"].fillna("") != "", ["dataset", "model", "notes"]]
    said = said.drop_duplicates()
    if said.empty:
        return None
    said = said.assign(notes=said["notes"].str.split("; ")).explode("notes", ignore_index=True)
    kinds = said["notes"].str.replace(r"[\d,.]+", "", regex=True)
    rows = [
        [
            view.listing(group["model"].unique()),
            view.listing(group["dataset"].unique()),
            shorten(group["notes"].iloc[0], 400),
        ]
        for _, group in said.groupby(kinds, sort=False)
    ]
    caption = "Notes from the fits.\nThose that differ only in their numbers are given once."
    return Table("notes", caption, _texts("Methods", "Data sets", "Note"), rows)


def choices(view: View, run: "Run", cells: pd.DataFrame) -> Table | None:
    """Return the features, parameters and cutoffs that fitting chose."""
    rows: list[Row] = []
    for dataset, model, key in first_fits(cells)[["dataset", "model", "key"]].to_numpy():
        detail = run.detail(key)
        kept = [f"kept {', '.join(step['kept'])}" for step in detail["steps"] if step.get("kept")]
        if text := "; ".join(filter(None, [*kept, settings(detail["details"])])):
            rows.append([view.label(dataset), view.method(model), shorten(text, 400)])
    caption = "What fitting chose on the first split."
    columns = _texts("Data set", "Method", "Chosen")
    return Table("choices", caption, columns, rows, keys=2) if rows else None


def environment(manifest: Manifest) -> Table:
    """Return the software and machine of the run."""
    machine = manifest["machine"]
    hardware = f"{machine['cpu']}, {machine['cores']} cores, {machine['memory_gb']} GB"
    stock = " (stock implementations)" if manifest["stock"] else ""
    rows = [
        ["ccfbench", manifest["version"] + stock],
        ["Started", manifest["created"]],
        ["Machine", f"{machine['system']}; {hardware}"],
        ["Python", machine["python"]],
        *([name, version] for name, version in manifest["libraries"].items()),
    ]
    return Table("environment", "Software and machine.", _texts("Item", "Value"), rows)
