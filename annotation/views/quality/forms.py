from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.audits import MOST_PAIRS, draw_audit, queue_pairs
from annotation.models import Audit
from matching.models import Source
from matching.papers.reading import default_source
from matching.uploads import on_disk


class ShareForm(forms.Form):
    percent = forms.FloatField(label=_("Cases that get a second curator (%)"), min_value=0, max_value=100)


class AuditForm(forms.Form):
    source = forms.ChoiceField(label=_("Source"), choices=Source.choices, initial=default_source)

    def queue(self, by: str) -> Audit:
        raise NotImplementedError


def _size(label: Any, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=MOST_PAIRS, **options)


class SampleForm(AuditForm):
    prefix = "sample"  # An input named "matches" would hide the form element's own method from htmx.
    matches = _size(
        _("Automatic matches to check"),
        initial=400,
        help_text=_("If none of 400 is wrong, the error is below about 1%; if none of 100, below about 4%."),
    )
    rejections = _size(
        _("Automatic rejections to check"),
        initial=200,
        help_text=_("Keep some: in an audit of one kind alone, curators can guess the machine's answer."),
    )

    def queue(self, by: str) -> Audit:
        return draw_audit(**self.cleaned_data, by=by)


class PairsForm(AuditForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("TSV, CSV or xlsx with the columns name, surname, RF, university and AUID. Labels are ignored."),
    )

    def queue(self, by: str) -> Audit:
        file = self.cleaned_data["file"]
        with on_disk(file) as path:
            return queue_pairs(path, file.name, self.cleaned_data["source"], by)
