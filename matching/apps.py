from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class MatchingConfig(AppConfig):
    name = "matching"

    def ready(self) -> None:
        from matching.database import tune_connection
        from matching.models.papers import keep_papers_inline

        connection_created.connect(tune_connection)
        post_migrate.connect(keep_papers_inline, sender=self)
