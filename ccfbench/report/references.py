"""The catalog's BibTeX entries, by key."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pybtex.bibtex.utils import split_name_list
from pybtex.database.input.bibtex import Parser
from pybtex.richtext import Text

from ccfbench.report.document import Document

VENUES = ("journal", "booktitle", "school", "institution", "publisher", "howpublished")


@dataclass(frozen=True)
class Reference:
    """One entry of a ``.bib`` file. Its fields are LaTeX."""

    key: str
    kind: str
    fields: Mapping[str, str]

    @property
    def bibtex(self) -> str:
        # pybtex's own writer would escape the LaTeX a second time.
        lines = [f"  {name} = {{{value}}},\n" for name, value in self.fields.items()]
        return f"@{self.kind}{{{self.key},\n{''.join(lines)}}}"

    @property
    def text(self) -> str:
        """The entry as a line of a reference list."""
        authors = "; ".join(split_name_list(self.fields.get("author", "")))
        venue = next((self.fields[name] for name in VENUES if name in self.fields), "")
        parts = [
            authors.replace("; others", " et al"),
            self.fields.get("title", ""),
            venue.replace(r"\url", ""),
            self.fields.get("year", ""),
        ]
        return " ".join(f"{str(Text.from_latex(part)).rstrip('.')}." for part in parts if part)


@cache
def references() -> dict[str, Reference]:
    """Return every reference in the catalog."""
    found = {}
    for path in sorted((files("ccfbench.catalog") / "references").iterdir(), key=str):
        if path.name.endswith(".bib"):
            parsed = Parser(person_fields=()).parse_string(path.read_text(encoding="utf-8"))
            for key, entry in parsed.entries.items():
                found[key] = Reference(key, entry.type, entry.fields)
    return found


def cited_references(document: Document) -> dict[str, Reference]:
    """Return the works that a document cites and the catalog has, in order of first citation."""
    return {key: references()[key] for key in document.cited() if key in references()}
