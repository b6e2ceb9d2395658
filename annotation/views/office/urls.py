from django.urls import path

from annotation.views.office import dashboard, harvests, imports, jobs, runs, users

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("imports/", imports.listing, name="imports"),
    path("imports/upload/", imports.upload, name="upload"),
    path("imports/previews/<int:pk>/", imports.preview, name="preview"),
    path("imports/previews/<int:pk>/discard/", imports.discard, name="discard_upload"),
    path("imports/<int:pk>/", imports.detail, name="import"),
    path("imports/<int:pk>/rejected/", imports.rejected, name="rejected_rows"),
    path("imports/harvests/", harvests.listing, name="harvests"),
    path("imports/harvests/estimate/", harvests.estimate, name="harvest_estimate"),
    path("imports/harvests/keys/", harvests.keys, name="service_keys"),
    path("imports/harvests/entitlement/", harvests.entitlement, name="entitlement"),
    path("imports/harvests/<int:pk>/", harvests.detail, name="harvest"),
    path("runs/", runs.listing, name="runs"),
    path("runs/<int:pk>/", runs.detail, name="run"),
    path("jobs/<int:pk>/cancel/", jobs.stop, name="cancel_job"),
    path("jobs/<int:pk>/resume/", jobs.resume, name="resume_job"),
    path("users/", users.listing, name="users"),
    path("users/<int:pk>/password/", users.reset_password, name="reset_password"),
    path("users/<int:pk>/role/", users.set_role, name="set_role"),
    path("users/<int:pk>/active/", users.set_active, name="set_active"),
    path("users/<int:pk>/delete/", users.delete, name="delete_user"),
]
