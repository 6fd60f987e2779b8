"""Keys, which name a number in a paper or among our results, and filters over them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

Field = Literal["table", "dataset", "classifier", "sampler", "protocol", "run", "source", "metric"]
FIELDS: tuple[str, ...] = get_args(Field)
# The fields that all the scores of one experiment share.
EXPERIMENT_FIELDS = tuple(field for field in FIELDS if field not in ("table", "metric"))
Key = dict[str, str]


def as_text(value: Any) -> Any:
    """Let a table's or a run's number be written without quotes."""
    return str(value) if type(value) is int else value


def _as_texts(value: Any) -> list[Any]:
    return [as_text(item) for item in (value if isinstance(value, list) else [value])]


Text = Annotated[str, BeforeValidator(as_text)]
Texts = Annotated[list[str], BeforeValidator(_as_texts)]
Fixed = dict[Field, Text]
Filter = dict[Field, Texts]


def passes(key: Key, where: Mapping[Any, list[str]]) -> bool:
    """Return whether every field that a filter names has one of its values.

    >>> passes({"table": "5", "metric": "tp"}, {"metric": ["tp", "fp"]})
    True
    """
    return all(key.get(field, "") in values for field, values in where.items())


def experiment_of(key: Key) -> str:
    """Return what the scores of one model on one test set share; "" for a fact about data.

    >>> experiment_of({"table": "5", "classifier": "lr", "sampler": "rus", "metric": "tp"})
    'lr / rus'
    """
    if not key.get("classifier") or key.get("metric", "").startswith("n_"):
        return ""
    return " / ".join(key[field] for field in EXPERIMENT_FIELDS if key.get(field))


def spelled(key: Mapping[Any, Any]) -> str:
    """Return a key or a filter for a message."""
    return ", ".join(f"{field} = {value!r}" for field, value in key.items() if value)
