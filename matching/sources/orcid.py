"""The Scopus ids that researchers have added to their own ORCID records."""

from collections.abc import Mapping

from matching.sources.scopus import is_id
from matching.sources.service import MAX_HOPS, Api, BadRequest, Ledger, Service
from matching.sources.values import dig, many, orcid, text

APIS = {"orcid": Api("ORCID", 10, 25_000, 1)}


class Orcid(Service):
    title = "ORCID"

    def __init__(self, url: str, ledger: Ledger, apis: Mapping[str, Api] = APIS, pause: float = 0.5) -> None:
        super().__init__(url, ledger, {}, (), pause)
        self.api = apis["orcid"]

    def scopus_ids(self, id: str) -> list[str]:
        """None, one or several; any of them may since have been merged away."""
        for _ in range(MAX_HOPS):
            if not (current := orcid(id)):
                break
            answer = self.get(self.api, f"{current}/external-identifiers")
            if answer.status != 301:
                listed = many(dig(answer.body, "external-identifier"))
                ours = (one for one in listed if dig(one, "external-id-type") == "Scopus Author ID")
                return list(filter(is_id, dict.fromkeys(text(one.get("external-id-value")) or "" for one in ours)))
            id = answer.location
        raise BadRequest("ORCID has no record under this iD")
