from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.evaluation.job import METHODS
from annotation.gold.releases import NAME_LENGTH, About
from annotation.models import Release
from matching.models import Source

LATEST_FIRST = Release.objects.only("name").order_by("-pk")


class AboutForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    notes = forms.CharField(label=_("Notes"), required=False, widget=forms.Textarea({"rows": 3}))
    creators = forms.CharField(
        label=_("Creators"), required=False, widget=forms.Textarea({"rows": 2}), help_text=_("One on each line.")
    )
    licence = forms.CharField(label=_("Licence"), required=False, help_text=_("An SPDX id, such as CC-BY-4.0."))
    citation = forms.CharField(
        label=_("Citation"), required=False, help_text=_("If empty: the creators, year, name and checksum.")
    )

    def about(self) -> About:
        given = self.cleaned_data
        return About(given["name"], given["notes"], given["licence"], given["creators"].splitlines(), given["citation"])


class ReleaseForm(AboutForm):
    parent = forms.ModelChoiceField(
        LATEST_FIRST,
        label=_("Extends"),
        required=False,
        empty_label=_("No other release"),
        help_text=_("Its labels are kept, except where a present verdict overrides them."),
    )
    evaluation_only = forms.BooleanField(
        label=_("For evaluation only"), required=False, help_text=_("Runs will never learn from its pairs.")
    )
    field_order = ["name", "parent", "evaluation_only"]


class ImportForm(AboutForm):
    file = forms.FileField(
        label=_("File"), help_text=_("The LEAD paper's layout as TSV, CSV or xlsx, or any export of a release.")
    )
    adopt = forms.BooleanField(
        label=_("Also make the labels judgements"),
        required=False,
        help_text=_("Right pairs become links, and missing academics are added to the registry."),
    )
    field_order = ["file", "name", "adopt"]


class CompareForm(forms.Form):
    first = forms.ModelChoiceField(LATEST_FIRST, label=_("From"), empty_label=None)
    second = forms.ModelChoiceField(LATEST_FIRST, label=_("To"), empty_label=None)


class EvaluationForm(forms.Form):
    release = forms.ModelChoiceField(LATEST_FIRST, label=_("Gold standard"), empty_label=None)
    source = forms.ChoiceField(
        label=_("Source"), required=False, choices=[("", _("The release's own")), *Source.choices]
    )
    methods = forms.MultipleChoiceField(
        label=_("Methods"),
        choices=[(method, method) for method in METHODS],
        initial=METHODS,
        widget=forms.CheckboxSelectMultiple,
    )
    with_sweeps = forms.BooleanField(
        label=_("Try other thresholds, windows and prompts too"),
        required=False,
        initial=True,
        help_text=_("The LEAD paper's Tables 9 to 12. With an LLM they take several times the calls."),
    )
    as_paper = forms.BooleanField(label=_("Use the paper's settings, and show its figures"), required=False)

    def arguments(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        return {"gold": given.pop("release").name, "source": given.pop("source") or None, **given}
