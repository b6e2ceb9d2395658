"""What the OpenAPI schema says beyond what drf-spectacular finds by itself."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from annotation.api.errors import ErrorSerializer
from annotation.api.paging import PageQuery
from annotation.api.retries import HEADER, KEY


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **options: Any) -> Any:
        """A description's first line is its summary."""
        operation = super().get_operation(*args, **options) or {}
        summary, _break, rest = operation["description"].partition("\n")
        role = f"Least role: **{self.view.needs()}**."  # type: ignore[attr-defined]
        return operation | {"summary": summary.rstrip("."), "description": f"{rest}\n\n{role}".strip()}

    def get_override_parameters(self) -> list[Any]:
        action = getattr(self.view, "action", "")
        if self.method == "POST":
            needs_key = getattr(self.view, action).needs_key
            words = "Any text that is new for each write, such as a UUID."
            return [OpenApiParameter(HEADER, str, "header", needs_key, words, pattern=f"^{KEY}$")]
        return [PageQuery] if action == "list" else []

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        errors = self._get_response_for_code(ErrorSerializer, "4XX")  # type: ignore[no-untyped-call]
        return responses | {"4XX": errors | {"description": "Refused. Nothing was changed."}}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "annotation.api.base.Bearer"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
