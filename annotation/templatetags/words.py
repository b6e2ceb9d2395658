"""Codes and keys as people read them: `{% load words %}`."""

from django import template

from annotation.dossier import careers, evidence
from matching.registry.universities import university_name

register = template.Library()
register.filter("field_name", evidence.field_name)
register.filter("percent", evidence.percent)
register.filter("span", careers.span)
register.filter("university_name", university_name)
