"""Write docs/methods.md from the registry and the classes' docstrings."""

import inspect
import pkgutil
import re
from pathlib import Path

from ccfbench.catalog import registry

PAGE = Path(__file__).with_name("methods.md")
INTRODUCTION = """\
# Methods

Pick methods by name, and look each one up below before you cite it: what it does, the parameters that reports print, and what `--tune` searches.

```console
ccfbench list classifiers
ccfbench run --datasets sim-mixed --max-rows 2000 --samplers none,smote --classifiers lr,lightgbm
```

The first prints a line for each classifier, with its status:

| Status | Meaning |
|---|---|
| `library` | A library's algorithm with its defaults, unless parameters are shown. Our class, where there is one, gives the same answers sooner or explains a refusal better. |
| `specified` | The study gives enough to implement it. |
| `reconstruction` | The study leaves gaps, which we filled. Its results test our reading, not the authors' program. |

A grid can set any parameter of a class. `easy-ensemble`, `rusboost`, `balanced-rf`, `balanced-bagging` and `self-paced` undersample for themselves, so run them without a sampler. The last section says [where a default trails the stock class](#defaults-beside-the-stock-classes).

`python docs/write_methods.py` generates this page; edit the entries and docstrings, not the page.
"""  # noqa: E501
GAPS = """\
## Defaults beside the stock classes

```sh
python benchmarks/default_sweep.py
```

This sets each classifier beside its nearest stock class, after `none`, `rus` and `smote`, on one 70/30 split of `european`, `uci` and a generated table of 24 categories. The slow stock classes train on 8,000 or 20,000 rows, the frauds kept. In 301 of 321 cases our average precision is within 0.05 of stock, or higher. These are the others. The test rows of `european` hold 144 frauds, so a new seed alone can move a score by 0.05.

| Method | Data | Ours | Stock | Why |
|---|---|--:|--:|---|
| `smote + svm-balanced` | `european` | 0.59 | 0.67 | With level classes it is `svm`, which has 0.64 with another draw of components |
| `rus + bagging` | `european` | 0.14 | 0.28 | Ten trees tie many rows at the top. Over five seeds on another split, ours has 0.24 to 0.40 and stock 0.23 to 0.35 |
| `rus + dqn` | `european` | 0.45 | 0.56 | Against a perceptron. It fits rewards by squared error, which does not put the clearest frauds first; it has 0.23 to 0.31 on another split |
| `smote` + `bigru`, `cnn`, `dnn`, `dqn`; `none + gan` | `european` | 0.73–0.78 | 0.81–0.84 | Other designs than the stock perceptron. Our `mlp` has 0.80 and 0.82 |
| `smote + lightgbm` | `european` | 0.71 | 0.76 | The L2 penalty slows its 100 trees. Without a sampler, the same penalty gives 0.83 against stock's 0.08 |
| `none + elm` | `european` | 0.56 | 0.67 | Against ridge regression. Its units are random, and it has 0.64 to 0.69 on two other splits |
| `none`, `smote` + `elm` | categories | 0.30–0.32 | 0.40–0.43 | 200 random units lose much of a linear signal that is spread over more columns than that |
| `nb-multinomial`, five cases | all three | 0.38–0.62 | 0.43–0.69 | It is the library's model, set against logistic regression |
| `none + self-paced` | categories | 0.24 | 0.31 | Against a balanced forest. It dwells on hard rows, which here are noise |
| `rus` + `stacking`, `vote-rf-gbt` | `european` | 0.61 | 0.66 | Against a forest. They follow their member `gbm`, which has 0.61 |
"""  # noqa: E501


def prose(target):
    """Return a docstring's opening and its Notes, without the lists of parameters."""
    if not target.startswith("ccfbench."):
        return []
    parts = re.split(
        r"^(\w[\w ]*)\n-{4,}\n", inspect.getdoc(pkgutil.resolve_name(target)), flags=re.M
    )
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    texts = [parts[0].partition("\n\n")[2], sections.get("Notes", "")]
    return [re.sub(r":\w+:|(?<=`)`", "", text).strip() for text in texts if text.strip()]


def axis(values):
    if isinstance(values, list):
        return " or ".join(map(str, values))
    scale = " (log)" if values.get("log") else ""
    return f"{values['low']:g} to {values['high']:g}{scale}"


def method(entry):
    facts = [entry.label, f"`{entry.status}`", ", ".join(entry.studies), f"`{entry.target}`"]
    if entry.stock:
        facts.append(f"with `--stock`, `{entry.stock}`")
    facts.append(", ".join(f"`{name}={value!r}`" for name, value in entry.params.items()))
    blocks = [
        f"### `{entry.name}`",
        f"{entry.summary.rstrip('.')}.",
        " · ".join(fact for fact in facts if fact),
        *prose(entry.target),
    ]
    if entry.space:
        axes = [f"`{name}` {axis(values)}" for name, values in entry.space.items()]
        blocks.append(f"Tuning searches {'; '.join(axes)}.")
    return blocks


def pipelines():
    rows = [
        f"| `{name}` | {entry['summary']} | {', '.join(entry['studies'])} |"
        for name, entry in registry.table("pipelines").items()
    ]
    return [
        "All are reconstructions.",
        "\n".join(["| Name | Steps | Study |", "|---|---|---|", *rows]),
    ]


def page():
    blocks = [INTRODUCTION.strip()]
    for kind in registry.METHOD_KINDS:
        blocks.append(f"## {kind.capitalize()}")
        for name in sorted(registry.table(kind)):
            blocks += method(registry.entry(kind, name))
    return "\n\n".join([*blocks, "## Pipelines", *pipelines(), GAPS.strip()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
