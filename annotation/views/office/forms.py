from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.utils.translation import gettext_lazy as _

from annotation.stored_messages import translated
from lead_site.models import Role, User
from matching.errors import Refused, Rejected
from matching.harvest.job import harvest_arguments, profiles_in_pairs
from matching.harvest.pending import References
from matching.models import Source
from matching.registry.entries import MAX_CELL_LENGTH, YEARS
from matching.registry.importing import Supplied
from matching.registry.universities import is_known, university_key
from matching.uploads import on_disk

UNKNOWN = _("LEAD does not know this name. Correct it, or import it as it is.")


def year_field(label: Any, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=YEARS[0], max_value=YEARS[-1], **options)


class GapsForm(forms.Form):
    """Asks, for each previewed table, what it does not say itself. Earlier answers stay open to correction."""

    def __init__(self, data: Any, previewed: Mapping[str, Any], earlier: Supplied | None) -> None:
        super().__init__(data)
        earlier, nameless = earlier or {}, previewed.get("needs_university", [])
        self.tables = sorted({*earlier, *nameless, *previewed.get("undated", [])})
        for place, table in enumerate(self.tables):
            year, university = earlier.get(table, (None, ""))
            if university or table in nameless:
                self.fields[f"university-{place}"] = forms.CharField(
                    label=_("University"),
                    max_length=MAX_CELL_LENGTH,
                    initial=university,
                    help_text=UNKNOWN if university and not is_known(university_key(university)) else "",
                    widget=forms.TextInput({"list": "universities", "autocomplete": "off"}),
                )
            self.fields[f"year-{place}"] = year_field(_("Year"), initial=year)

    def questions(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for place, table in enumerate(self.tables):
            yield table, [self[name] for name in (f"university-{place}", f"year-{place}") if name in self.fields]

    def has_new_unknown_university(self) -> bool:
        typed = (self.cleaned_data[name] for name in self.changed_data if name.startswith("university"))
        return not all(is_known(university_key(name)) for name in typed)

    def supplied(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {
            table: [given[f"year-{place}"], given.get(f"university-{place}", "")]
            for place, table in enumerate(self.tables)
        }


class HarvestForm(forms.Form):
    source = forms.ChoiceField(label=_("Source"), choices=Source.choices)
    references = forms.ChoiceField(
        label=_("References of Scopus papers"),
        choices=[
            (References.OPENALEX.value, _("From OpenAlex, by DOI (recommended)")),
            (References.UNDECIDED.value, _("Also from Scopus, where the last run is undecided")),
            (References.COMPLETE.value, _("All from Scopus, as in the paper")),
            (References.NONE.value, _("None")),
        ],
        widget=forms.Select({"data-when": "source", "data-is": Source.SCOPUS.value}),
        required=False,
    )
    since = year_field(_("First year of papers"), help_text=_("If empty: as in the last harvest, and at first 2016."))
    pairs = forms.FileField(
        label=_("Only the profiles of a gold standard"),
        required=False,
        help_text=_("A file of pairs. Its profiles and the seeds are fetched, and no name is searched."),
    )
    refresh = forms.BooleanField(
        label=_("Fetch everything again, and follow merged and split profiles"), required=False
    )

    def clean(self) -> None:
        if self.errors:
            return
        given, profiles = dict(self.cleaned_data), None
        self.rejected: list[Rejected] = []
        if given["source"] != Source.SCOPUS or not given["references"]:
            del given["references"]
        try:
            if file := given.pop("pairs"):
                with on_disk(file) as path:
                    profiles, self.rejected = profiles_in_pairs(path, file.name)
            self.arguments = harvest_arguments(**given, pairs=profiles)
        except Refused as refusal:
            raise forms.ValidationError(translated(str(refusal))) from refusal


class UserForm(forms.Form):
    username = UsernameField(
        label=_("Username"),
        max_length=150,
        validators=[User.username_validator],
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.CURATOR)
