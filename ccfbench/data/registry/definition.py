"""What the registry says about a data set."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

KINDS = ("real fraud", "simulated fraud", "credit risk", "other")


@dataclass(frozen=True)
class Definition:
    """A registered data set.

    Attributes
    ----------
    kind
        One of `KINDS`.
    label
        The name as papers print it.
    positives
        What the positive rows are, as a plural noun.
    labels
        Cautions to print with the name, besides those that `kind` and `positives` imply.
    variant_of
        Another data set that is made from the same table.
    rows, frauds, unlabelled
        The size of the complete table. `rows` includes the rows without a label.
    entities
        Columns of ids that have a history, the card first.
    columns
        Names in file order, with the number of levels of a category and 0 for a number.
    time, time_unit
        The time column, and what one step of it means. Without a unit it holds timestamps.
    blanks
        Columns in which values may be missing.
    left_out, row_ids
        Columns that are not features by default, with the reason; and columns that only
        number the rows, which files may lack.
    spellings, words
        Other names of columns in public copies, and the numbers that their words stand for.
        A target is stored as 1 for fraud, 0 for legitimate and -1 for no label.
    ranges, levels
        The values that any part of the table stays within.
    contents
        Fingerprints of the complete table, each with a remark if it is an altered edition.
    file, sha256
        The published file's name, and the digest of its uncompressed bytes.
    checksums
        For a table published as many pickles: the file in `checksums/` that pins each of them.
    arrays
        The data set's member, if `file` is an archive of NumPy arrays that holds several.
    page, urls
        Where a person can get the file, and the addresses that `fetch` tries in turn. With
        `checksums`, each is the address of a folder.
    simulator
        The parameters of a built-in set, which is simulated on demand and never stored.
    """

    name: str
    title: str
    kind: str
    label: str | None = None
    positives: str = "frauds"
    variant_of: str | None = None
    credit: str = ""
    cite: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    rows: int = 0
    frauds: int = 0
    unlabelled: int = 0
    columns: dict[str, int] = field(default_factory=dict)
    target: str = ""
    time: str | None = None
    time_unit: str | None = None
    amount: str | None = None
    entities: list[str] = field(default_factory=list)
    blanks: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    row_ids: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    words: dict[str, dict[str, float]] = field(default_factory=dict)
    ranges: dict[str, list[float]] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)
    file: str = ""
    sha256: str | None = None
    checksums: str | None = None
    arrays: str | None = None
    page: str = ""
    urls: list[str] = field(default_factory=list)
    simulator: dict[str, Any] = field(default_factory=dict)

    @property
    def built_in(self) -> bool:
        """Whether the rows are simulated on demand, so that nothing has to be fetched."""
        return bool(self.simulator)

    @property
    def labelled(self) -> int:
        """The number of rows that can be trained and tested on."""
        return self.rows - self.unlabelled

    @property
    def source(self) -> str:
        """A name that the data sets made from one table share."""
        return self.variant_of or self.name

    @property
    def marks(self) -> list[str]:
        """What a reader must be told wherever the name appears."""
        marks = []
        if self.kind == "simulated fraud":
            marks.append("simulated")
        if self.kind == "credit risk":
            marks.append("credit risk")
        if self.positives not in ("frauds", "positives"):
            marks.append(f"positives are {self.positives}")
        return marks + self.labels

    @property
    def parts(self) -> dict[str, str]:
        """The SHA-256 of each published pickle, by file name, oldest first."""
        if self.checksums is None:
            return {}
        listing = Path(__file__).with_name("checksums") / self.checksums
        lines = listing.read_text(encoding="utf-8").splitlines()
        return {name: sha256 for sha256, name in map(str.split, lines)}

    @property
    def by_hand(self) -> str:
        """The way to store the data set without `fetch`, as the end of a sentence."""
        what = "the archive" if self.checksums else repr(self.file)
        return f"download {what} from {self.page} and run `ccfbench data add {self.name} FILE`"
