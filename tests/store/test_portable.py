"""A grid as a run folder stores it, and the way back."""

from ccfbench import Grid
from ccfbench.store.portable import PortableGrid, restored_grid


def stored_and_restored(grid, folder):
    portable = PortableGrid.of(grid)
    manifest = {"format_version": 2, "name": "x", "created": "", "datasets": {}}
    manifest["grid"] = portable.keys
    portable.save(folder, manifest)
    return portable.keys, restored_grid(manifest, folder)


def test_descriptions_and_labels_are_text_even_if_they_look_like_files(tmp_path):
    labels = {"data": "Debit/credit cards", "mine": "From mine.py:Mine"}
    grid = Grid(description="Is mine.py:Mine any good?", report={"labels": labels})
    _, restored = stored_and_restored(grid, tmp_path)
    assert (restored.description, restored.report.labels) == (grid.description, labels)


def test_files_are_stored_by_name_and_found_again(tmp_path):
    tables = [tmp_path / year / "pay.csv" for year in ("2023", "2024")]
    for table in tables:
        table.parent.mkdir()
        table.touch()
    grid = Grid(
        datasets=[{"data": tables, "target": "fraud"}],
        report={"templates": str(tables[0].parent)},
    )
    keys, restored = stored_and_restored(grid, tmp_path / "run")
    assert keys["datasets"][0]["data"] == ["pay.csv", "1/pay.csv"]
    assert keys["report"]["templates"] == "2023"
    assert restored.datasets[0]["data"] == [str(table.resolve()) for table in tables]
    assert restored.report.templates == str(tables[0].parent.resolve())
