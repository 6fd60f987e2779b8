"""A study: a folder of data, found by name or path, and checked as it is read."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ccfbench.base.errors import UserError, suggest
from ccfbench.plan.grid import explain
from ccfbench.plan.loading import read_toml
from ccfbench.plan.sweeps import check_distinct
from ccfbench.studies.keys import Key, passes, spelled
from ccfbench.studies.layout import Layout
from ccfbench.studies.published import Number, read_published
from ccfbench.studies.schema import Errata, Rule, Settings

BUILT_IN = Path(__file__).with_name("papers")
MOST_CURVES = 7
Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True)
class Study:
    """A paper's protocol, numbers, errata and layouts."""

    name: str
    folder: Path
    settings: Settings
    numbers: list[Number]
    errata: Errata
    layout: Layout

    @property
    def grids(self) -> dict[str, Path]:
        """The grid files, by the name of their run folder."""
        return {Path(file).stem: self.folder / file for file in self.settings.grids}

    def seeds(self, grid: str) -> int:
        """Return how many times a grid runs, each time with the next seed."""
        return self.settings.seeds.get(grid, 1)

    def rule(self, key: Key) -> Rule | None:
        return next((rule for rule in self.settings.rules if passes(key, rule.where)), None)

    def reading(self, key: Key) -> Key:
        """Return the key of our counterpart of a published number."""
        ours = dict(key)
        for reading in self.settings.readings:
            if passes(key, reading.where):
                ours |= {str(field): value for field, value in reading.ours.items()}
        return ours


def built_in_studies() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/study.toml"))


def _parse(path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema(**read_toml(path)) if path.is_file() else schema()
    except ValidationError as error:
        raise UserError(explain(error, schema, str(path))) from None


def _corrected(numbers: list[Number], errata: Errata) -> list[Number]:
    numbers = list(numbers)
    for misprint in errata.misprints:
        found = [at for at, number in enumerate(numbers) if passes(number.key, misprint.where)]
        what = f"The misprint with {spelled(misprint.where)}"
        if len(found) != 1:
            raise UserError(f"{what} matches {len(found)} published numbers. Make it match one.")
        number = numbers[found[0]]
        try:
            corrected = number.printed.rewritten(misprint.corrected) if misprint.corrected else None
        except ValueError:
            raise UserError(f"{what}: write `corrected` as a number, like the printed.") from None
        numbers[found[0]] = replace(number, corrected=corrected, evidence=misprint.evidence)
    return numbers


def _check(study: Study) -> None:
    check_distinct((Path(file).stem.lower() for file in study.settings.grids), "files")
    for grid in study.settings.seeds:
        if grid not in study.grids:
            hint = suggest(grid, study.grids)
            raise UserError(f"study.toml gives seeds to {grid!r}, which is not in `grids`. {hint}")
    filters = [entry.where for entry in study.settings.rules]
    for where in filters + [entry.where for entry in study.settings.readings]:
        for field, values in where.items():
            known = {number.key[field] for number in study.numbers}
            if unknown := [value for value in values if value not in known]:
                value = unknown[0]
                raise UserError(
                    f"study.toml filters on {field} = {value!r}, which published.csv lacks. "
                    f"{suggest(value, sorted(known))}"
                )
    for figure in study.layout.figures:
        if len(study.layout.expanded(figure.features)) < 2 and figure.kind == "pairs":
            raise UserError(f"The figure {figure.caption!r:.60} needs two `features` or more.")
        marks = bool(figure.mark_x) + bool(figure.mark_y)
        lines = {
            "roc": len(study.layout.places(figure.rows)),
            "history": len(figure.curves) + marks,
        }
        if lines.get(figure.kind, 0) > MOST_CURVES:
            raise UserError(
                f"The figure {figure.caption!r:.60} has over {MOST_CURVES} curves in a panel. "
                "Spread them over `panels`."
            )
    for table in study.layout.tables:
        if table.scale and table.scale not in study.layout.scales:
            raise UserError(f"layout.toml has no scale {table.scale!r}. Add it under [scales].")


def load_study(source: str | Path) -> Study:
    """Return a built-in study by its name, or the study in a folder."""
    known = built_in_studies()
    built_in = isinstance(source, str) and source in known
    folder = BUILT_IN / source if built_in else Path(source).expanduser().resolve()
    if not folder.is_dir():
        hint = suggest(str(source), [*known, "all"])
        raise UserError(f"There is no built-in study or folder {str(source)!r}. {hint}")
    for name in ("study.toml", "published.csv"):
        if not (folder / name).is_file():
            raise UserError(
                f"{folder} is not a study: it has no {name}. For a start, copy one from {BUILT_IN}."
            )
    errata = _parse(folder / "errata.toml", Errata)
    study = Study(
        name=folder.name,
        folder=folder,
        settings=_parse(folder / "study.toml", Settings),
        numbers=_corrected(read_published(folder / "published.csv"), errata),
        errata=errata,
        layout=_parse(folder / "layout.toml", Layout),
    )
    _check(study)
    return study
