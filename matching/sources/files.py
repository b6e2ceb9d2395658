"""Papers from a file in any format that the product reads, recognised by its content."""

import codecs
import csv
import io
import json
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, AnyStr

import charset_normalizer
import msgspec
from isal import igzip, isal_zlib

from matching.errors import Refused, Rejected
from matching.sources import openalex_records, paper_format, scopus_csv, scopus_records
from matching.sources.paper import Paper
from matching.sources.values import BadRecord, many

MB = 2**20
MAX_FILE_BYTES = 16_384 * MB
MAX_UNPACKED_BYTES = 65_536 * MB
# Papers pack 4 to 10 times. The ratio refuses a gzip bomb long before the size would.
MAX_PACKING_RATIO = 500
MAX_LINE_BYTES = 64 * MB
MAX_BLANK_LINES = 100_000
MAX_DOCUMENT_BYTES = 256 * MB
MAX_BAD_ROWS_AT_START = 1000

Rows = Iterator[tuple[int, Paper | BadRecord]]
logger = logging.getLogger(__name__)


def read_papers(path: Path, name: str, warn: Callable[[str], None] = logger.warning) -> Iterator[Paper | Rejected]:
    """Stream a file's papers and bad rows. `Refused` can come at any point, so store nothing for good until the end."""
    any_paper = False
    bad_rows: list[Rejected] = []
    try:
        for row, found in _rows(path, lambda message: warn(f"{name}, {message}")):
            if isinstance(found, Paper):
                any_paper = True
                yield found
                continue
            rejected = Rejected(file=name, row=row, reason=str(found))
            yield rejected
            if not any_paper:
                bad_rows.append(rejected)
                if len(bad_rows) == MAX_BAD_ROWS_AT_START:
                    break
        if bad_rows and not any_paper:
            raise Refused(f"no paper can be read from it (row {bad_rows[0]['row']}: {bad_rows[0]['reason']})")
    except Refused as refusal:
        raise Refused(f"{name}: {refusal}") from None
    except (EOFError, isal_zlib.error, igzip.BadGzipFile):  # type: ignore[misc]  # the stubs mistype it
        raise Refused(f"{name}: the gzip file is cut off or damaged") from None
    except UnicodeError:
        raise Refused(f"{name}: its text is damaged or in mixed encodings; save it as UTF-8") from None
    except csv.Error as error:
        raise Refused(f"{name}: the CSV file is cut off or damaged ({error})") from None
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}") from None


class _Unpacked(io.RawIOBase):
    """A gzip file's content, up to the limits."""

    def __init__(self, packed: IO[bytes]) -> None:
        self.packed, self.content = packed, igzip.GzipFile(fileobj=packed)  # type: ignore[no-untyped-call]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.content.readinto(buffer)
        size = self.content.tell()
        if size > MAX_UNPACKED_BYTES:
            raise Refused(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB:,} MB")
        if size > MAX_LINE_BYTES // 4 and size > MAX_PACKING_RATIO * self.packed.tell():
            raise Refused(f"it unpacks to more than the limit of {MAX_PACKING_RATIO} times its size")
        return count


def _rows(path: Path, warn: Callable[[str], None]) -> Rows:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refused(f"it is larger than the limit of {MAX_FILE_BYTES // MB:,} MB; split it")
    with path.open("rb", buffering=0) as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        stream = io.BufferedReader(_Unpacked(file) if is_gzip else file, MB)
        head = stream.peek(MB)
        encoding = json.detect_encoding(head)
        start = head.decode(encoding, "replace").lstrip()
        if not start and len(head) < MB:
            raise Refused("the file is empty")
        if start.startswith("<"):
            raise Refused("it is XML or a web page; save Scopus answers as JSON (Accept: application/json)")
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise Refused("it is a workbook or a zip archive; give the CSV or JSON file itself")
        if start and not start.startswith(("{", "[")) and not _has_object_line(start):
            yield from scopus_csv.read_export(_lines(_as_text(stream, head).readline), warn)
        elif start.startswith("[") or (start and not _has_object_line(start) and "\n" in start.rstrip()):
            yield from _document(stream, encoding)
        elif encoding.startswith("utf-8"):
            yield from _json_lines(_lines(stream.readline))
        else:
            yield from _json_lines(map(str.encode, _lines(io.TextIOWrapper(stream, encoding).readline)))


def _as_text(stream: IO[bytes], head: bytes) -> IO[str]:
    sample = head if len(head) < MB else head[: head.rfind(b"\n") & ~1].rstrip(bytes(range(128, 256)))
    match = charset_normalizer.from_bytes(sample, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return io.TextIOWrapper(stream, match.encoding.replace("utf_8", "utf_8_sig") if match else "utf_8_sig", newline="")


def _has_object_line(start: str) -> bool:
    """Whether one of the first lines is a whole object, which tells JSON Lines from one indented document."""
    return any(line.startswith('{"') or (line[:1], line.rstrip()[-1:]) == ("{", "}") for line in start.split("\n", 20))


def _lines(readline: Callable[[int], AnyStr]) -> Iterator[AnyStr]:
    blank = 0
    while line := readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise Refused(f"a line is longer than the limit of {MAX_LINE_BYTES // MB} MB")
        blank = blank + 1 if line.isspace() else 0
        if blank > MAX_BLANK_LINES:
            raise Refused(f"it has more than the limit of {MAX_BLANK_LINES:,} blank lines in a row")
        yield line


def _json_lines(lines: Iterator[bytes]) -> Rows:
    own_format = True
    for row, line in enumerate(lines, 1):
        if own_format and (paper := paper_format.clean_paper(line)):
            yield row, paper
        elif line := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                record = msgspec.json.decode(line)
            except (ValueError, RecursionError) as error:
                cause = "not UTF-8 text" if isinstance(error, UnicodeError) else f"not valid JSON ({error})"
                yield row, BadRecord(f"the line is {cause}")
                continue
            own_format = isinstance(record, dict) and "authors" in record
            for found in _papers(record):
                yield row, found


def _document(stream: IO[bytes], encoding: str) -> Rows:
    content = bytearray()
    while block := stream.read(MB):
        content += block
        if len(content) > MAX_DOCUMENT_BYTES:
            raise Refused(
                f"one JSON document is larger than the limit of {MAX_DOCUMENT_BYTES // MB} MB; use JSON Lines"
            )
    try:
        document = msgspec.json.decode(content.decode(encoding))
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refused(f"it is not valid JSON ({error})") from None
    yield from enumerate((found for record in many(document) for found in _papers(record)), 1)


def _papers(record: Any) -> Iterator[Paper | BadRecord]:
    """The papers of one JSON value: a paper, or a service's answer that holds several."""
    if not isinstance(record, dict):
        yield BadRecord("expected a JSON object")
    elif "status" in record and isinstance(record.get("body"), dict):
        yield from _papers(record["body"])
    elif "search-results" in record:
        for entry in scopus_records.entries(record):
            yield from _papers(entry)
    elif "results" in record and "meta" in record:
        for work in many(record["results"]):
            yield from _papers(work)
    elif not record.get("is_xpac"):
        try:
            yield _paper(record)
        except BadRecord as problem:
            yield problem


def _paper(record: dict[str, Any]) -> Paper:
    if openalex_records.is_work(record):
        return openalex_records.work_paper(record)
    if "service-error" in record or "error-response" in record:
        raise BadRecord("this is an error message from Scopus, not a paper")
    if "preferred-name" in record or "author-profile" in record or "author-retrieval-response" in record:
        raise BadRecord("this is a Scopus author profile, not a paper")
    if isinstance(response := record.get("abstracts-retrieval-response"), dict):
        return scopus_records.abstract_paper(response)
    if isinstance(record.get("coredata"), dict):
        return scopus_records.abstract_paper(record)
    if "dc:identifier" in record or ("eid" in record and "dc:title" in record):
        return scopus_records.search_paper(record)
    return paper_format.mended_paper(record)
