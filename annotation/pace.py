"""How many judgements are made each day."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.models import Case, Judgement, Purpose

DAYS = 14


class Pace(NamedTuple):
    days: dict[date, int]  # every day of the period, oldest first
    today: int
    per_day: float  # over the days on which anything was judged


def pace(source: str) -> Pace:
    start = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=DAYS - 1)
    made = Judgement.objects.standing().filter(made_at__gte=start, divided_at=None).exclude(purpose=Purpose.IMPORTED)
    by_day = {}
    for day in (start + timedelta(days=number) for number in range(DAYS)):
        of_day = made.filter(made_at__gte=day, made_at__lt=day + timedelta(days=1))
        by_day[day.date()] = of_day.filter(Exists(Case.objects.filter(pk=OuterRef("case"), source=source))).count()
    worked = [number for number in by_day.values() if number]
    return Pace(by_day, by_day[max(by_day)], sum(worked) / len(worked) if worked else 0.0)
