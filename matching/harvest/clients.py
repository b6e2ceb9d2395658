"""The clients, with this installation's addresses, limits and keys."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from django.conf import settings
from django.utils.translation import gettext as _

from matching.errors import Refused
from matching.harvest.keys import key
from matching.harvest.ledger import DatabaseLedger
from matching.models import Source
from matching.sources import openalex, orcid, scopus
from matching.sources.service import Api


@dataclass
class Clients:
    scopus: scopus.Scopus
    openalex: openalex.OpenAlex
    orcid: orcid.Orcid
    ledgers: dict[str, DatabaseLedger]


def apis() -> dict[str, Api]:
    found = scopus.APIS | openalex.APIS | orcid.APIS
    if not key("openalex"):
        found["openalex"] = replace(found["openalex"], quota=openalex.KEYLESS_QUOTA)
    return {name: replace(api, **settings.LEAD_API_LIMITS.get(name, {})) for name, api in found.items()}


@contextmanager
def connected(source: str) -> Iterator[Clients]:
    """For a harvest of `source`. One of Scopus also asks OpenAlex for references, and ORCID for seeds."""
    if source not in Source.values:
        raise Refused(_("The source must be Scopus or OpenAlex."))
    if source == Source.SCOPUS and not key("scopus"):
        raise Refused(
            _("There is no Scopus key. Set LEAD_SCOPUS_KEY or save one as an admin; without one, harvest OpenAlex.")
        )
    ledgers = {name: DatabaseLedger(source, key(name)) for name in Source.values} | {"orcid": DatabaseLedger(source)}
    limits, pause = apis(), settings.LEAD_RETRY_SECONDS
    with ExitStack() as stack:
        yield Clients(
            stack.enter_context(
                scopus.Scopus(
                    settings.LEAD_SCOPUS_URL, ledgers["scopus"], key("scopus"), key("scopus_token"), limits, pause
                )
            ),
            stack.enter_context(
                openalex.OpenAlex(settings.LEAD_OPENALEX_URL, ledgers["openalex"], key("openalex"), limits, pause)
            ),
            stack.enter_context(orcid.Orcid(settings.LEAD_ORCID_URL, ledgers["orcid"], limits, pause)),
            ledgers,
        )
