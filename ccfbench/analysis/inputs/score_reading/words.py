"""What the words in a table of scores say about its rows and columns."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from ccfbench.catalog import registry


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Within a role, an earlier word makes the likelier name of the rows.
_ROLE_WORDS = {
    "dataset": "dataset datasets data task problem benchmark corpus database db ds set table block",
    "method": "method methods algorithm algorithms algo alg model models classifier classifiers "
    "clf learner estimator approach technique system pipeline detector sampler sampling "
    "resampler resampling oversampler strategy variant config configuration setting params "
    "threshold",
    "metric": "metric metrics measure criterion scorer scoring",
    "fold": "fold folds split cv",
    "repeat": "repeat repetition rep run seed trial iteration iter replicate",
}
# The doubt about a role that no heading states outright.
UNSURE = 100
_NAME_WORDS = _set("name names id no nr num number idx index label key random # of the")

_HIGHER = _set(
    "accuracy acc auc auroc aucroc rocauc roc auprc aupr aucpr prauc ap precision prec recall rec "
    "sensitivity specificity tpr tnr ppv npv f1 f2 fmeasure fscore gmean gmeans kappa mcc bacc "
    "gini ks lift savings profit r2 ndcg mrr bleu dice iou jaccard"
)
_LOWER = _set(
    "error err loss logloss nll rmse mse mae mape brier ece fpr fnr fp fn cost regret perplexity"
)
_ANY_SCORE = _set("score scores value result performance")
_MEANS = _set("mean average avg ave")
_QUALIFIERS = _MEANS | _set(
    "test train training val valid validation cv macro micro weighted balanced bal at top k pr "
    "rate log neg squared absolute root curve class fraud genuine % ↑ ↓"
)
_TIMES = _set("time times runtime sec secs seconds ms latency duration")
_RANKS = _set("rank ranks ranking rankings")
_SPREADS = _set("std sd stdev stddev deviation se sem stderr var variance ci ±")
_STANDARD = _set("standard dev")

_RATIOS = _TIMES | _set(
    "ir imbalance imb prevalence rate ratio skew memory size params flops gflops"
)
_COUNTS = _set(
    "n instances inst samples examples ex rows records observations obs transactions "
    "features feat attributes attrs attr atts dim dims dimension dimensions classes minority "
    "majority positives negatives pos neg frauds fraud year parameters count support"
)
_FACT_FILLERS = _set("no num number of total class sample data dataset train training test fit")
_FACT_FILLERS |= _set("score predict inference mean avg run cpu wall tt s min m k g mb # %")

_EXTREMES = _set("min max best worst")
_AVERAGES = _MEANS | _EXTREMES | _set("median overall total sum")
_TALLIES = _RANKS | _set("wins win ties tie losses wtl pvalue friedman wilcoxon")
_GAINS = _set("diff difference delta δ gain improvement")

_METHODS = _set(
    "baseline ours proposed mine none original logistic logreg linear regression forest tree "
    "boosting boost bayes xgb lgbm lightgbm catboost svc nn lstm gru transformer smote"
)
_DATASETS = _set(
    "iris wine glass yeast pima adult breast heart vehicle haberman sonar ionosphere segment "
    "vowel mnist cifar imagenet creditcard sparkov ieee"
)
_NUMBERED_DATASET = re.compile(r"(d|ds|set|data|dataset)[\s_-]*\d+", re.IGNORECASE)
_SPLIT = re.compile(
    r"(?:(?P<dataset>.*?)[\W_]{1,3})??"
    r"(?:(?:rep[a-z]*|run|seed|trial)[\W_]*(?P<repeat>\d+)[\W_]*)?"
    r"(?:(?:fold|split|cv)[\W_]*(?P<fold>\d+))?(?:_test_score)?",
    re.IGNORECASE,
)
_JOINED = re.compile(r"\b(f|g|p)\W(1|measure|score|means?|value)\b|\b(w)\W(t)\W(l)\b")


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """Split a name into lower-case words.

    >>> words("classifierName"), words("G-mean (%)"), words("W/T/L")
    (('classifier', 'name'), ('gmean', '%'), ('wtl',))
    """
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", name).casefold()
    joined = _JOINED.sub(lambda match: "".join(filter(None, match.groups())), spaced)
    return tuple(re.findall(r"\w+|[#%±↑↓]", joined))


def _made_of(name: str, core: Collection[str], others: Collection[str] = ()) -> bool:
    """Whether a name has a word of `core`, and otherwise only words of `others`."""
    found = words(name)
    return any(w in core for w in found) and all(w in core or w in others for w in found)


def role_of(heading: str, strictly: bool = True) -> tuple[str, int] | None:
    """Return the role that a heading announces, and a number that is lower the surer that is.

    >>> role_of("classifier_name")[0], role_of("Best model"), role_of("Best model", False)[0]
    ('method', None, 'method')
    """
    for word in words(heading):
        for role, text in _ROLE_WORDS.items():
            known = text.split()
            if word in known and _made_of(heading, known, _NAME_WORDS):
                return role, known.index(word)
            if word in known and not strictly:
                return role, UNSURE + 1
    return None


def is_row_number(heading: str) -> bool:
    """Whether a heading is that of row numbers, or stands for a missing one."""
    return is_unnamed(heading) or _made_of(heading, _set("id index idx no nr # row sl"))


def is_unnamed(heading: str) -> bool:
    """Whether a heading was made up by the reader or by pandas."""
    return bool(re.fullmatch(r"column_\d+_*|Unnamed: \d+", heading))


def is_metric(name: str) -> bool:
    """Whether a name is a metric's, such as ``Test AUC (%)`` or ``recall@100``."""
    return _made_of(re.sub(r"(?<![^\W_])\d+", "", name), _HIGHER | _LOWER | _ANY_SCORE, _QUALIFIERS)


def is_plain_score(name: str) -> bool:
    """Whether a name says that these are the scores, but not of what."""
    return _made_of(name, _ANY_SCORE | _MEANS, ["test"])


def is_lower_better(metric: str) -> bool:
    """Whether a metric is named like an error, a cost, a time or a rank."""
    found = set(words(metric))
    lower = found & (_LOWER | _TIMES | _RANKS) and not found & (_HIGHER | {"neg", "↑"})
    return "↓" in found or bool(lower)


def is_fact(heading: str, whole: bool) -> bool:
    """Whether a column of numbers describes a data set or a run, as ``Instances`` does."""
    counts = whole or "%" in heading or "#" in heading
    core = _RATIOS | _COUNTS if counts else _RATIOS
    return _made_of(heading, core, _COUNTS | _FACT_FILLERS)


def is_tally(name: str) -> bool:
    """Whether a name is that of ranks, wins or p-values, which derive from the scores."""
    return _made_of(name, _TALLIES, _AVERAGES | _ANY_SCORE | _set("test loss # no of"))


def is_average(name: str) -> bool:
    """Whether a name is that of a mean or a total, such as ``Avg.`` or ``Mean AUC``."""
    return not {"average", "precision"} <= set(words(name)) and _made_of(
        name, _AVERAGES, _HIGHER | _ANY_SCORE | _set("error all %")
    )


def is_extreme(name: str) -> bool:
    """Whether a name speaks of the best or the worst."""
    return not _EXTREMES.isdisjoint(words(name))


def is_gain(name: str) -> bool:
    """Whether a name may be that of a difference between two methods."""
    return not _GAINS.isdisjoint(words(name))


def is_summary(name: str) -> bool:
    """Whether a row with this name sums up other rows."""
    return is_average(name) or is_tally(name) or _made_of(name, _SPREADS, _MEANS | _STANDARD)


def spread_of(heading: str) -> tuple[str, ...] | None:
    """Return the words that say whose spread a column holds; None if it holds none.

    >>> spread_of("rf_std"), spread_of("Std. dev."), spread_of("rf")
    (('rf',), (), None)
    """
    found = words(heading)
    if _SPREADS.isdisjoint(found):
        return None
    return tuple(word for word in found if word not in _SPREADS | _STANDARD)


def without_mean(heading: str) -> str:
    """Return ``rf`` for ``rf_mean`` or ``rf (mean)``."""
    mean = r"\(?(?:mean|avg)\)?"
    return re.sub(rf"(?i)^{mean}[\s_.]+(?=.)|(?<=..)[\s_.]+{mean}$|(?<=.)_mean$", "", heading)


def names_and_metrics(headings: Collection[str]) -> list[tuple[str, str]] | None:
    """Split headings that each hold both, for two names or more.

    >>> names_and_metrics(["random_forest_test_auc", "F1 (C4.5)"])
    [('random_forest', 'test_auc'), ('C4.5', 'F1')]
    """
    pairs = [pair for heading in headings if (pair := _name_and_metric(heading))]
    several = len({name for name, _ in pairs}) > 1
    return pairs if several and len(pairs) == len(headings) else None


def _name_and_metric(heading: str) -> tuple[str, str] | None:
    if is_metric(heading):
        return None
    cuts = [(heading[: m.start()], heading[m.end() :]) for m in re.finditer(r"[\s_/:-]+", heading)]
    pairs = [*cuts, *((end, start) for start, end in reversed(cuts))]
    for name, metric in pairs:
        # A method may well be called "focal loss" or "z score".
        if name and is_metric(metric) and metric.casefold() not in ("loss", "cost", "score"):
            return name.strip("()"), metric.strip("()")
    return None


def split_of(name: str) -> dict[str, str] | None:
    """Return the parts of a name such as ``fold 2``, ``rep1_fold2`` or ``iris, run 3``."""
    match = _SPLIT.fullmatch(name)
    return match.groupdict("") if match and (match["fold"] or match["repeat"]) else None


def are_splits(names: Collection[str]) -> bool:
    """Whether all of the names are those of folds or repeats."""
    return all(map(split_of, names))


def _mostly(names: Collection[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(map(bool, map(test, names))) >= len(names) > 0


def are_metrics(names: Collection[str]) -> bool:
    """Whether at least half of the names are those of metrics."""
    return _mostly(names, is_metric)


def are_methods(names: Collection[str]) -> bool:
    """Whether at least half of the names are those of well-known methods."""
    known = _METHODS.union(registry.table("samplers"), registry.table("classifiers"))
    return _mostly(names, lambda name: known.intersection(words(name)))


def are_datasets(names: Collection[str]) -> bool:
    """Whether at least half of the names are those of well-known or numbered data sets."""
    known = _DATASETS.union(registry.table("datasets"))

    def is_dataset(name: str) -> object:
        stems = {name.casefold(), *(word.rstrip("0123456789") for word in words(name))}
        return known & stems or _NUMBERED_DATASET.fullmatch(name)

    return _mostly(names, is_dataset)
