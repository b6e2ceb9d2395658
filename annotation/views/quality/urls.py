from django.urls import path

from annotation.views.quality import audits, overview
from annotation.views.quality.forms import PairsForm, SampleForm

urlpatterns = [
    path("quality/", overview.overview, name="quality"),
    path("quality/share/", overview.set_share, name="second_share"),
    path("quality/audits/new/", audits.new, {"kind": SampleForm, "template": "quality/sample.html"}, name="new_audit"),
    path(
        "quality/audits/pairs/", audits.new, {"kind": PairsForm, "template": "quality/pairs.html"}, name="audit_pairs"
    ),
    path("quality/audits/<int:pk>/", audits.detail, name="audit"),
    path("quality/audits/<int:pk>/rejected/", audits.rejected, name="audit_rejected"),
    path("quality/audits/<int:pk>/close/", audits.close, name="close_audit"),
]
