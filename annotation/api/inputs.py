"""Reading what a client sends. A name that means nothing is an error: a slip must not quietly change the answer."""

import json
from collections.abc import Mapping
from typing import IO, Any

import django_filters
from django.utils.translation import gettext as _
from rest_framework import exceptions, parsers, serializers
from rest_framework.utils.json import strict_constant

from matching.models import Source
from matching.registry.fields import AREAS, tidy_code
from matching.registry.universities import university_key

LONGEST_TEXT = 300


class Json(parsers.BaseParser):
    """Unlike DRF's own, it takes a byte order mark, and refuses what is nested too deeply."""

    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return json.loads(stream.read(), parse_constant=strict_constant)
        except (ValueError, RecursionError) as fault:
            raise exceptions.ParseError(_("The body is not JSON: %s") % fault) from fault


class Strict(serializers.Serializer[Any]):
    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            names = (name[:80].encode(errors="replace").decode() for name in unknown[:10])
            raise exceptions.ValidationError({name: [_("There is no such name.")] for name in names})
        return super().to_internal_value(data)


class Choice(serializers.ChoiceField):
    """Its error lists the choices, and does not repeat what was sent."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str) or data not in self.choices:
            raise exceptions.ValidationError(_("Choose one of: %s.") % ", ".join(self.choices))
        return data


def source_field() -> Choice:
    return Choice(Source.choices, required=False, help_text="Default: the only one present, else Scopus.")


class Text(django_filters.CharFilter):  # type: ignore[misc]
    def __init__(self, field_name: str | None = None, **options: Any) -> None:
        super().__init__(field_name, max_length=LONGEST_TEXT, **options)


class University(Text):
    def __init__(self, field_name: str) -> None:
        super().__init__(field_name, help_text="Its key, or any usual spelling of its name.")

    def filter(self, rows: Any, value: str) -> Any:
        return super().filter(rows, university_key(value))


class Code(Text):
    def filter(self, rows: Any, value: str) -> Any:
        return super().filter(rows, tidy_code(value))


def area_filter(field_name: str) -> Any:
    return django_filters.ChoiceFilter(field_name, choices=[(area, area) for area in AREAS])


def flag_filter(**options: Any) -> Any:
    """django-filter's own takes a misspelt value for none."""
    return django_filters.ChoiceFilter(choices=[("true", "true"), ("false", "false")], **options)
