from django.urls import path

from annotation.views.workspace import academics, careers, lookups, queues, review

urlpatterns = [
    path("review/", queues.queues, name="queue"),
    path("review/likely/", queues.likely, name="likely"),
    path("review/next/", review.review, name="review"),
    path("review/undo/", review.undo, name="undo"),
    path("review/unskip/", review.bring_back, name="unskip"),
    path("review/<int:pk>/", review.case, name="case"),
    path("review/<int:pk>/skip/", review.skip_case, name="case_skip"),
    path("review/<int:pk>/papers/", lookups.papers, name="case_papers"),
    path("review/<int:pk>/search/", lookups.search, name="case_search"),
    path("academics/", academics.academics, name="academics"),
    path("academics/questions/", careers.questions, name="careers"),
    path("academics/<slug:uid>/", academics.academic, name="academic"),
    path("academics/<slug:uid>/papers/<int:pk>/", academics.papers, name="academic_papers"),
    path("academics/<slug:uid>/correct/", academics.correct, name="academic_correct"),
    path("academics/<slug:uid>/merge/", careers.merge, name="academic_merge"),
    path("academics/<slug:uid>/split/", careers.split, name="academic_split"),
]
