from annotation.models.audits import Audit, AuditItem, AuditItemQuerySet, ReviewPolicy
from annotation.models.cases import BLIND, Case, Outcome, Purpose, Skip
from annotation.models.judgements import Answer, JudgedPair, Judgement, JudgementQuerySet
from annotation.models.releases import EvaluationMark, Release, ReleasedLabel
from annotation.models.tokens import Receipt, Token

__all__ = [
    "BLIND",
    "Answer",
    "Audit",
    "AuditItem",
    "AuditItemQuerySet",
    "Case",
    "EvaluationMark",
    "JudgedPair",
    "Judgement",
    "JudgementQuerySet",
    "Outcome",
    "Purpose",
    "Receipt",
    "Release",
    "ReleasedLabel",
    "ReviewPolicy",
    "Skip",
    "Token",
]
