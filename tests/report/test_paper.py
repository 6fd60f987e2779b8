"""The exhibits of a methods paper say what ran, and what the tests found."""

import json

import pytest

import ccfbench
from ccfbench.catalog.datasets import definition
from ccfbench.report.document import Figure, Paragraph, Table
from ccfbench.report.figures.drawing import drawn
from ccfbench.report.formats import caption_and_note, setting
from ccfbench.report.latex.tex_table import for_print
from ccfbench.report.render import write_report
from ccfbench.report.tables.main import MARKS

MINE = {"use": "ccfbench.cli.starter.mine:Mine", "name": "mine"}


def block(report, kind, name):
    return next(b for b in report.document.blocks() if isinstance(b, kind) and b.name == name)


def texts(rows):
    return [[cell.text for cell in row] for row in rows]


def methods_paragraph(report):
    return "".join(p for p in block(report, Paragraph, "methods").parts if isinstance(p, str))


def test_the_main_table_marks_each_rival_by_its_verdict(make_run):
    run = make_run(
        datasets="ab",
        samplers={"mine": 0, "none": -1.5, "smote": 0, "rus": 2},
        classifiers={"lr": 2, "rf": 2.2},
        rows=1000,
        frauds=100,
    )
    report = write_report(run, control="mine")
    table = block(report, Table, "main")
    names = ["{}", "SMOTE + {}", "RUS + {}", "mine + {} (ours)"]
    assert [row[0].text for row in table.rows] == [n.format(c) for c in ("LR", "RF") for n in names]
    assert table.breaks == {4}
    assert [(c.group, c.title) for c in table.columns[1:5]] == [
        *(("a", title) for title in ("AP", "F1", "ROC AUC")),
        ("b", "AP"),
    ]
    assert [row[1].mark for row in table.rows][::2] == ["•", "∘"] * 2
    assert table.footer[0][1].text == "2/2/2"
    pairs = json.loads((run.path / "stats.json").read_text())["pairs_within"]["b"]
    verdicts = {pair["a"]: pair["verdict"] for pair in pairs}
    methods = [f"{s} + {c}" for c in ("lr", "rf") for s in ("none", "smote", "rus", "mine")]
    assert [row[4].mark for row in table.rows] == [MARKS.get(verdicts.get(m), "") for m in methods]


def test_pairs_and_a_leaderboard_fit_one_column_in_print(make_run):
    samplers, classifiers = {"none": 0, "smote": -0.5}, {"xgboost": 2, "adaboost": 1}
    run = make_run(datasets="a", samplers=samplers, classifiers=classifiers, folds=2)
    report = write_report(run, "f1", metrics=["f1"])
    for name in ("leaderboard-f1", "pairs-a", "resampling-a", "sampler-pairs-a", "added"):
        assert r"\begin{table}" in report.table(name)
    whole = block(report, Table, "pairs-a")
    printed = for_print(whole)
    pairs = report.analysis.pairs.within["a"]
    for row, short, pair in zip(whole.rows, printed.rows, pairs, strict=True):
        assert short[:2] + short[-2:] == row[:2] + row[-2:]
        assert short[2].text == row[2].text
        assert float(short[2].spread) == pytest.approx((pair.high - pair.low) / 2, abs=5e-4)
    assert "from SMOTE (B)" in report.table("sampler-pairs-a")


@pytest.mark.parametrize(("status", "in_caption"), [("library", True), ("reconstruction", False)])
def test_a_constant_control_moves_to_the_caption_unless_it_has_a_mark(make_run, status, in_caption):
    def edit(manifest):
        manifest["components"]["classifiers"]["rf"]["status"] = status

    run = make_run(samplers={"none": 0}, folds=2, edit=edit)
    report = write_report(run, "f1", "none + rf", metrics=["f1"])
    printed = block(report, Table, "pairs-a").compact()
    assert ("from RF (B)" in printed.caption) == in_caption
    assert ("B" not in [column.title for column in printed.columns]) == in_caption


def test_a_loss_is_won_by_the_lower_score_and_a_baseline_is_not_ours(make_run):
    run = make_run(samplers={"none": 3, "smote": 0}, classifiers={"lr": 1})
    report = write_report(run, "error_rate", "none", metrics=["error_rate"])
    rival, control = block(report, Table, "main").rows
    assert (rival[1].mark, rival[1].bold, control[1].bold) == ("•", False, True)
    assert control[0].text == "LR (control)"


def test_a_control_that_ranks_last_is_in_every_figure(make_run):
    samplers = {"mine": -2, **{f"s{i}": i / 30 for i in range(22)}}
    run = make_run(samplers=samplers, classifiers={"lr": 2.5}, folds=2, rows=200)
    report = write_report(run, control="mine", metrics=["average_precision"])
    figures = [b for b in report.document.for_medium("latex").blocks() if isinstance(b, Figure)]
    assert {"precision-recall", "scores", "score-against-time"} <= {f.name for f in figures}
    for figure in figures:
        written = drawn(figure).findobj(lambda artist: hasattr(artist, "get_text"))
        assert any("mine" in text.get_text() for text in written), figure.name


def test_names_that_would_print_alike_keep_their_spelling(make_run):
    run = make_run(samplers={"none": 0}, classifiers={"lr": 1, "LR": 2, "rf": 3}, folds=2)
    table = block(write_report(run, labels={"rf": "Forest"}), Table, "main")
    assert [row[0].text for row in table.rows] == ["none + lr", "none + LR", "Forest"]


def test_captions_say_what_the_data_are(make_run):
    def edit(manifest):
        for name, about in manifest["datasets"].items():
            about |= {"origin": name, "labels": definition(name).marks}

    run = make_run(datasets=["european", "banksim", "paysim", "uci"], folds=2, edit=edit)
    report = write_report(run, metrics=["f1"])
    simulated, defaults = "BankSim and PaySim are simulated", "positives of UCI are defaults"
    for kind, name in ((Table, "main"), (Table, "leaderboard-f1"), (Figure, "precision-recall")):
        caption, note = caption_and_note(block(report, kind, name))
        assert ". " not in caption
        assert simulated in note and defaults in note
    data = block(report, Table, "datasets")
    assert [row[-1].text for row in data.rows][1:] == ["simulated", "simulated", "credit risk"]
    assert defaults in data.note
    assert "UCI (2,000 rows, 200 defaults as positives)" in methods_paragraph(report)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    grid = ccfbench.Grid(
        datasets=[{"use": "sim-overlap", "train_rows": [1000, 300, 600]}],
        samplers=[
            "none",
            MINE,
            MINE | {"adaptive": [True, False], "clip": [True, False]},
            MINE | {"noise": [10, 0.5, 2]},
        ],
        classifiers=["nb"],
        control="mine",
        split={"folds": 2},
        report={"methods": ["none", "mine"]},
    )
    results = ccfbench.run(grid, out=tmp_path_factory.mktemp("swept"), jobs=1)
    means = results.table.groupby(["dataset", "sampler"])["average_precision"].mean()
    return results.report(), means


def test_an_ablation_has_a_tick_for_each_switch_and_the_whole_method_last(swept):
    report, means = swept
    rows = block(report, Table, "ablation-mine").rows
    assert [row[:2] for row in texts(rows)] == [["–", "–"], ["✓", "–"], ["–", "✓"], ["✓", "✓"]]
    full = means["sim-overlap(train_rows=1000)"]
    assert rows[1][2].value == pytest.approx(full["mine(adaptive=True, clip=False)"])
    main = block(report, Table, "main")
    assert [row[0].text for row in main.rows] == ["NB", "mine + NB (ours)"]
    assert rows[-1][2].value == pytest.approx(main.rows[-1][1].value)


def test_sensitivity_and_learning_curves_run_in_numeric_order(swept):
    report, means = swept
    (line,) = drawn(block(report, Figure, "sensitivity-mine-noise")).axes[0].lines
    full = means["sim-overlap(train_rows=1000)"]
    assert list(line.get_xdata()) == [0.5, 2, 10]
    assert line.get_ydata() == pytest.approx([full[f"mine(noise={x})"] for x in (0.5, 2, 10)])

    lines = drawn(block(report, Figure, "learning-curve")).axes[0].lines
    assert [list(line.get_xdata()) for line in lines] == [[300, 600, 1000]] * 2
    expected = [means[f"sim-overlap(train_rows={n})", "mine"] for n in (300, 600, 1000)]
    assert any(line.get_ydata() == pytest.approx(expected) for line in lines)


def test_the_run_time_table_parts_fitting_from_scoring(swept):
    table = block(swept[0], Table, "run-time")
    assert [column.title for column in table.columns] == ["Method", "Fit (s)", "Score (ms)"]
    assert all(cell.value > 0 for row in table.rows for cell in row[1:])


def test_the_methods_paragraph_is_true_of_tuned_models(tmp_path):
    tuner = {"use": "random-search", "n_iter": 3}
    grid = ccfbench.Grid(
        datasets=[{"use": "sim-overlap", "fraud_rate": 0.05, "max_rows": 1000}],
        classifiers=[
            {"use": "lr", "tuner": tuner, "space": {"C": {"low": 0.01, "high": 0.1, "log": True}}},
            {"use": "dt", "tuner": tuner, "space": {"max_depth": [2, 3]}},
            "nb",
        ],
        calibrate="sigmoid",
        split={"folds": 3},
    )
    results = ccfbench.run(grid, out=tmp_path, jobs=1)
    report = results.report()
    said = methods_paragraph(report)
    components = " ".join(map(" ".join, texts(block(report, Table, "components").rows)))
    for text in (said, components):
        assert "C tuned" in text and "max_depth tuned" in text
        assert "C = 1" not in text and "space =" not in text and "unpruned" not in text
    assert "for LR, C (0.01 to 0.1, log scale); for DT, max_depth (2 or 3)" in said
    for phrase in ("3 trials of random search", "fraud rate of 5%", "calibrated (sigmoid)"):
        assert phrase in said
    keys = results.table.query("classifier.str.startswith('lr')")["key"]
    chosen = [setting(results.run.detail(key)["details"]["C"]) for key in keys]
    *row, typical = texts(block(report, Table, "tuning").rows)[0]
    assert row == ["LR (tuned)", "C", "3", "0.01 to 0.1, log scale"]
    assert typical in chosen
