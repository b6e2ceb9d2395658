"""Measured shares as people read them: `{% load rates %}`."""

from django import template
from django.template.defaultfilters import floatformat

register = template.Library()


@register.filter
def rate(share: float | None) -> str:
    """With a second decimal where the first would round a rare error away."""
    if share is None:
        return "–"
    return f"{floatformat(100 * share, 2 if 0 < min(share, 1 - share) < 0.01 else -1)}%"
