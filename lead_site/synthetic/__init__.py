"""A synthetic Italy of any size, for the demo and for benchmarks. Every person and paper in it is invented."""

from lead_site.synthetic.files import Files, generate

__all__ = ["Files", "generate"]
