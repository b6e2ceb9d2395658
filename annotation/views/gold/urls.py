from django.urls import path

from annotation.views.gold import downloads, evaluations, imports, releases

urlpatterns = [
    path("releases/", releases.listing, name="releases"),
    path("releases/new/", releases.new, name="new_release"),
    path("releases/import/", imports.upload, name="import_gold"),
    path("releases/import/<int:pk>/", imports.detail, name="gold_import"),
    path("releases/import/<int:pk>/rejected/", imports.rejected, name="gold_rejected"),
    path("releases/compare/", releases.comparison, name="compare_releases"),
    path("releases/links/", downloads.links, name="export_links"),
    path("releases/<int:pk>/", releases.detail, name="release"),
    path("releases/<int:pk>/download/", downloads.release, name="export_gold"),
    path("releases/<int:pk>/evaluation-only/", releases.mark, name="mark_release"),
    path("evaluations/", evaluations.listing, name="evaluations"),
    path("evaluations/new/", evaluations.new, name="new_evaluation"),
    path("evaluations/<int:pk>/", evaluations.detail, name="evaluation"),
    path("evaluations/<int:pk>/cancel/", evaluations.stop, name="cancel_evaluation"),
]
