"""Asking a language model about candidates. See docs/llm.md."""
