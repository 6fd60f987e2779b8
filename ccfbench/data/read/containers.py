"""Open a file's bytes, whether plain, compressed or alone in a zip archive."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, TypeVar

import pyarrow as pa

from ccfbench.base.errors import UserError

READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, pa.ArrowException)
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLE_SUFFIXES = {".csv", ".tsv", ".parquet", ".pq", ".arff", *WORKBOOK_SUFFIXES}
_VAGUE_SUFFIXES = {".txt", ".dat", ".data", ".zip", ".gz"}
# Spark's _SUCCESS, macOS's __MACOSX and Excel's lock files are no tables.
_HIDDEN = (".", "_SUCCESS", "_temporary", "_metadata", "_common", "_delta", "__MACOSX", "~$")
P = TypeVar("P", bound=PurePath)
_ZIP = b"PK\x03\x04"
# The method with which Windows zips large files.
_DEFLATE64 = 9
_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: io.BufferedReader(pa.input_stream(path, "zstd")),
}
# By first bytes: what a file is, and the pandas function that reads it.
_OTHER_FORMATS = {
    rb"SQLite format 3\0": ("an SQLite database", "read_sql"),
    rb".{8}DUCK": ("a DuckDB database", "read_sql"),
    rb"ARROW1|FEA1": ("a Feather file", "read_feather"),
    rb"\x89HDF": ("an HDF5 file", "read_hdf"),
    rb"\x80[\x02-\x05]": ("a Python pickle", "read_pickle"),
    rb"<stata_dta>": ("a Stata file", "read_stata"),
    rb"\$FL[23]": ("an SPSS file", "read_spss"),
    rb"\0{12}\xc2\xea\x81\x60": ("a SAS file", "read_sas"),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': ("JSON", "read_json"),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table)": ("a web page", "read_html"),
    rb"(\xef\xbb\xbf)?<\?xml": ("XML", "read_xml"),
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar": ("a 7z, RAR or tar archive", None),
}


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())


def tables_among(paths: list[P]) -> list[P]:
    """Return the files that are named like tables, without the hidden ones and the notes."""
    shown = [path for path in paths if not any(part.startswith(_HIDDEN) for part in path.parts)]
    shown = [path for path in shown if not path.name.lower().startswith(("readme", "licen"))]
    for suffixes in (_TABLE_SUFFIXES, _VAGUE_SUFFIXES):
        if named := [path for path in shown if suffixes & {s.lower() for s in path.suffixes}]:
            return named
    return shown


def _member(archive: zipfile.ZipFile, wanted: str | None) -> zipfile.ZipInfo:
    files = {PurePosixPath(info.filename): info for info in archive.infolist() if not info.is_dir()}
    paths = list(files)
    tables = [path for path in paths if path.name == wanted] or tables_among(paths)
    if len(tables) != 1:
        names = ", ".join(path.name for path in (tables or paths)[:8]) or "nothing"
        raise UserError(
            f"The archive must hold one table, and holds {names}. Unpack it, and give one file "
            "or the folder."
        )
    member = files[tables[0]]
    if member.flag_bits & 1:
        raise UserError("The archive has a password. Unpack it first.")
    if member.compress_type == _DEFLATE64:
        raise UserError("The archive uses Deflate64, which Python cannot read. Unpack it first.")
    return member


@contextmanager
def opened(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """Yield the uncompressed bytes. `member` chooses among several files in a zip archive."""
    with path.open("rb") as file:
        magic = file.read(8)
    if magic.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            if not _is_workbook(archive):
                with archive.open(_member(archive, member)) as stream:
                    yield stream
                return
    opener = next((call for start, call in _OPENERS.items() if magic.startswith(start)), None)
    with opener(path) if opener else path.open("rb") as stream:
        yield stream


def table_format(path: Path, member: str | None = None) -> str:
    """Return ``parquet``, ``workbook`` or ``text``, by the first bytes. Name any other format."""
    with opened(path, member) as stream:
        start = stream.read(512)
    for pattern, (name, function) in _OTHER_FORMATS.items():
        if re.match(pattern, start, re.DOTALL):
            cure = "Unpack it first."
            if function:
                cure = (
                    "Save the table as CSV or Parquet; or in Python, load it with "
                    f"pandas.{function} and give the DataFrame as `data`."
                )
            raise UserError(f"It is {name}, which ccfbench does not read. {cure}")
    formats = {b"PAR1": "parquet", _ZIP: "workbook", b"\xd0\xcf\x11\xe0": "workbook"}
    return formats.get(start[:4], "text")
