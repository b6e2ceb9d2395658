from django.urls import path

from annotation.views.office import dashboard

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
]
