"""Open a text file as UTF-8, whatever it was saved in, once its size is known to be in bounds."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa

from ccfbench.base.errors import UserError
from ccfbench.data.read import header, limits
from ccfbench.data.read.containers import opened
from ccfbench.data.read.options import FileOptions

# One short word cannot tell the code pages apart, so the choice is among these and one of them.
_UNICODE = ("utf_8", "utf_16", "utf_32")
_USUAL_CODE_PAGE = "cp1252"
_SAMPLE_LINES = 200
_BREAK = re.compile(rb"[\r\n]")
WRONG_ENCODING = (
    "Its text is not all in {}. Name its encoding with `encoding` (--encoding), such as cp1250, "
    'utf-16-le or shift_jis, or save it as UTF-8 ("CSV UTF-8" in Excel).'
)


@dataclass(frozen=True)
class TextFile:
    """A text file within the limits, with its encoding and its number of lines."""

    path: Path
    member: str | None
    encoding: str
    lines: int
    notes: list[str]

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Yield the content in UTF-8, without a byte order mark."""
        with opened(self.path, self.member) as stream:
            if self.encoding != "utf-8":
                source = pa.PythonFile(stream, "r")
                stream = io.BufferedReader(
                    pa.transcoding_input_stream(source, self.encoding, "utf8")
                )
            try:
                if stream.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
                    stream.read(3)
                yield stream
            except UnicodeError as error:
                raise UserError(WRONG_ENCODING.format(self.encoding)) from error

    def first_lines(self) -> list[str]:
        """Return enough whole lines to find the header in."""
        enough = 4 * limits.MAX_LINE_BYTES
        with self.opened() as stream:
            start = stream.read(enough)
            lines = start.splitlines(keepends=True)
            if len(start) == enough:
                lines.pop()
            text = [line.decode() for line in lines[: header.SAMPLE_ROWS + limits.MAX_COLUMNS]]
        if text and text[0].count("\0") > len(text[0]) / 3:
            raise UserError(WRONG_ENCODING.format(self.encoding))
        return text


def examine(path: Path, options: FileOptions) -> TextFile:
    """Check a file against the limits, and find its encoding unless it is given."""
    given = _codec_name(options.encoding) if options.encoding else None
    lines, sample = _scan(path, options.member)
    if given and not options.inherited:
        return TextFile(path, options.member, given, lines, [])
    encoding, notes = _detect(sample, given or _USUAL_CODE_PAGE)
    return TextFile(path, options.member, encoding, lines, notes)


def _codec_name(encoding: str) -> str:
    try:
        # Unlike `lookup`, this refuses the codecs that are not for text, such as base64.
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise UserError(
            f"There is no encoding {encoding!r}. Name one such as utf-8, cp1252 or utf-16."
        ) from None


def _detect(sample: bytes, code_page: str) -> tuple[str, list[str]]:
    """Return the form of Unicode that a sample is in, or else the code page and a remark."""
    # Tables are full of signs and digits, so no reading is rejected for looking untidy.
    readings = charset_normalizer.from_bytes(
        sample, cp_isolation=[*_UNICODE, code_page], threshold=10, preemptive_behaviour=False
    )
    # The library's own `best` takes a lone "€" or "±" in UTF-8 for the code page.
    for reading in readings:
        if reading.encoding in _UNICODE:
            return _codec_name(reading.encoding), []
    if not readings:
        raise UserError(WRONG_ENCODING.format(f"UTF-8 or {code_page}"))
    return code_page, [f"It is not UTF-8, and was read as {code_page}; `encoding` changes that."]


def _scan(path: Path, member: str | None) -> tuple[int, bytes]:
    """Count lines in constant memory, and return a sample of the text that is not ASCII."""
    limits.check("It", path.stat().st_size, limits.MAX_BYTES, "bytes")
    size = feeds = returns = 0
    sample = unended = b""
    with opened(path, member) as stream:
        # Blocks are no longer than the limit, so only a line that spans them can pass it.
        while block := stream.read(limits.MAX_LINE_BYTES):
            if not size and block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                sample = block[:4]
            size += len(block)
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not feeds:
                returns += block.count(b"\r")
            limits.check("Uncompressed, it", size, limits.MAX_BYTES, "bytes")
            limits.check("It", max(feeds, returns) - 1, limits.MAX_ROWS, "rows")
            block = unended + block
            first_break = _BREAK.search(block)
            length = first_break.start() if first_break else len(block)
            limits.check("One line", length, limits.MAX_LINE_BYTES, "bytes")
            end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            sample = sample or _not_ascii(block[:end])
            unended = block[end:]
    lines = max(feeds, returns)
    if unended.strip(b"\0"):
        lines += 1
    return lines, sample or _not_ascii(unended)


def _not_ascii(block: bytes) -> bytes:
    if block.isascii():
        return b""
    lines = [line for line in block.splitlines() if not line.isascii()]
    return b"\n".join(lines[:_SAMPLE_LINES])
