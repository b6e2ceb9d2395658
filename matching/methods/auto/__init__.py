"""The default method: it learns from an installation's own seeds, and says how sure it is. See docs/methods.md."""

from matching.methods.auto.cascade import decide

__all__ = ["decide"]
