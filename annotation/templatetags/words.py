"""Codes and keys as people read them: `{% load words %}`."""

import json

from django import template

from annotation.dossier import careers, evidence
from matching.registry.universities import university_name

TONES = {
    **dict.fromkeys(("yes", "some", "match", "done", "linked"), "good"),
    **dict.fromkeys(("mixed", "unsure", "review", "search"), "warn"),
    **dict.fromkeys(("no", "no_match", "disputed"), "bad"),
    **dict.fromkeys(("open", "second"), "info"),
}

register = template.Library()
register.filter("field_name", evidence.field_name)
register.filter("percent", evidence.percent)
register.filter("span", careers.span)
register.filter("university_name", university_name)
register.filter("json", json.dumps)


@register.filter
def tone(value: str) -> str:
    """The colour of an answer, a case's state or a run's decision."""
    return TONES.get(value, "")
