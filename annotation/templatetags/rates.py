"""Measured shares as people read them: `{% load rates %}`."""

from django import template
from django.template.defaultfilters import floatformat

register = template.Library()


@register.filter
def rate(share: float | None) -> str:
    """With a second decimal where the first would round a rare error away."""
    if share is None:
        return "–"
    nearest_end = min(share, 1 - share)
    decimals = 0 if nearest_end == 0 else 2 if nearest_end < 0.01 else 1
    return f"{floatformat(100 * share, decimals)}%"
