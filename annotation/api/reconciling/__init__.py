"""The Reconciliation Service API 0.2: names in, linked profiles out."""
