"""A file as a response."""

from collections.abc import Iterator
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.gold.exports import MEDIA_TYPES


def attachment(stem: str, extension: str, content: Iterator[bytes]) -> StreamingHttpResponse:
    """The first piece is made at once, so that a refusal comes before any header is sent."""
    disposition = content_disposition_header(as_attachment=True, filename=stem + extension)
    headers = {"Content-Type": MEDIA_TYPES[extension], "Content-Disposition": disposition}
    return StreamingHttpResponse(chain([next(content, b"")], content), headers=headers)
