"""What the OpenAPI schema says beyond what drf-spectacular finds by itself."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from annotation.api.errors import ErrorSerializer
from annotation.api.paging import PageQuery


class Schema(AutoSchema):
    def get_summary(self) -> str:
        return super().get_description().partition("\n")[0].rstrip(".")

    def get_description(self) -> str:
        rest = super().get_description().partition("\n")[2].strip()
        return f"{rest}\n\nLeast role: **{self.view.needs()}**.".strip()  # type: ignore[attr-defined]

    def get_override_parameters(self) -> list[Any]:
        return [PageQuery] if getattr(self.view, "action", "") == "list" else []

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        errors = self._get_response_for_code(ErrorSerializer, "4XX")  # type: ignore[no-untyped-call]
        return responses | {"4XX": errors | {"description": "Refused. Nothing was changed."}}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "annotation.api.base.Bearer"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
