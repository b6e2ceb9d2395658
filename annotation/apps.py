from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation import receivers  # noqa: F401
        from annotation.gold.guards import guard_releases, unguard_releases

        pre_migrate.connect(unguard_releases, sender=self)
        post_migrate.connect(guard_releases, sender=self)
