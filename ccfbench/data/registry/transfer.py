"""Copy an address to a file: wait when the server is busy, and resume when the line breaks."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import requests
import urllib3
from requests.adapters import HTTPAdapter

from ccfbench.base.errors import UserError
from ccfbench.base.version import __version__
from ccfbench.data.read import limits

TIMEOUT_SECONDS = (10, 60)
RETRIES = 4
BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
_CHUNK = 1 << 18

Progress = Callable[[int, int | None], None]


class _Retry(urllib3.Retry):
    """Honours ``Retry-After``, but reports a long wait and does not sit it out in silence."""

    def parse_retry_after(self, retry_after: str) -> float:
        seconds = super().parse_retry_after(retry_after)
        if seconds > LONGEST_WAIT_SECONDS:
            raise UserError(f"it is busy, and asks for a wait of {seconds / 60:.0f} minutes")
        return seconds


def session() -> requests.Session:
    """Return a session that names ccfbench, and asks again after a passing failure."""
    retry = _Retry(
        total=RETRIES,
        connect=1,
        other=0,
        status_forcelist=(408, 429, 500, 502, 503, 504),
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
    )
    made = requests.Session()
    # A range counts encoded bytes, so only a file that is sent as it is can be resumed.
    made.headers.update({"User-Agent": f"ccfbench/{__version__}", "Accept-Encoding": "identity"})
    for scheme in ("http://", "https://"):
        made.mount(scheme, HTTPAdapter(max_retries=retry))
    return made


def download(http: requests.Session, url: str, path: Path, progress: Progress) -> None:
    """Write what the address serves to `path`, or raise a `UserError` that holds the cause.

    `progress` is told the bytes so far, and the total if it is known.
    """
    resume: dict[str, str] = {}
    furthest = fruitless = 0
    with path.open("wb") as file:
        while fruitless <= RETRIES:
            with _get(http, url, resume) as response:
                sent = response.headers.get("Content-Range", "")
                if not sent.startswith(f"bytes {file.tell()}-"):
                    file.seek(0)
                    file.truncate()
                if _copy(response, file, progress):
                    return
                resume = _resuming(response, file.tell())
            fruitless = 0 if file.tell() > furthest else fruitless + 1
            furthest = max(furthest, file.tell())
    raise UserError("the connection broke before the end, again and again")


def _get(http: requests.Session, url: str, headers: dict[str, str]) -> requests.Response:
    try:
        response = http.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    except (OSError, urllib3.exceptions.HTTPError) as error:
        raise UserError(_cause(error)) from error
    if response.ok and not response.headers.get("Content-Type", "").startswith("text/html"):
        return response
    response.close()
    if response.ok:
        raise UserError("it answered with a web page, perhaps to ask for a sign-in")
    if response.status_code == requests.codes.range_not_satisfiable and headers:
        return _get(http, url, {})
    hint = "; the site may want you to sign in" if response.status_code in (401, 403) else ""
    raise UserError(f"HTTP {response.status_code} {response.reason}{hint}")


def _copy(response: requests.Response, file: BinaryIO, progress: Progress) -> bool:
    """Append a response's body to the file. Return whether all of it came."""
    length = response.headers.get("Content-Length", "")
    total = file.tell() + int(length) if length.isdigit() and not _encoded(response) else None
    limits.check("The download", total or 0, limits.MAX_BYTES, "bytes")
    try:
        # Unlike `read`, `read1` hands over the bytes that came just before a break.
        while chunk := response.raw.read1(_CHUNK, decode_content=True):
            file.write(chunk)
            limits.check("The download", file.tell(), limits.MAX_BYTES, "bytes")
            progress(file.tell(), total)
    except urllib3.exceptions.HTTPError:
        return False
    return True


def _encoded(response: requests.Response) -> bool:
    return response.headers.get("Content-Encoding", "identity") != "identity"


def _resuming(response: requests.Response, size: int) -> dict[str, str]:
    """Return the headers that ask for the rest of this file, or for all of a changed one."""
    if _encoded(response):
        return {}
    headers = {"Range": f"bytes={size}-"}
    tag = response.headers.get("ETag", "")
    # If-Range takes only a strong tag, which starts with its quote, or a date.
    if version := (tag if tag.startswith('"') else response.headers.get("Last-Modified")):
        headers["If-Range"] = version
    return headers


def _cause(error: Exception) -> str:
    errors = requests.exceptions
    bundle = "check REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE"
    # After retries, requests reports a read that timed out as a failed connection.
    reason = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(error, errors.InvalidSchema) and "SOCKS" in str(error):
        return "your proxy is a SOCKS proxy, which needs `pip install pysocks`"
    if isinstance(error, errors.ProxyError | errors.InvalidProxyURL):
        return "your proxy could not be used; check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
    if isinstance(error, errors.SSLError):
        return f"no secure connection could be made ({reason or error}); {bundle}"
    if isinstance(error, errors.Timeout) or isinstance(reason, urllib3.exceptions.ReadTimeoutError):
        return "it did not answer in time"
    if isinstance(error, errors.ConnectionError):
        return "the connection failed"
    if isinstance(error, errors.InvalidSchema | errors.MissingSchema | errors.InvalidURL):
        return "this is not an http or https address"
    if "certificate bundle" in str(error):
        return f"{error}; {bundle}"
    return str(error)
