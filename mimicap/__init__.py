"""Describe a video in the grammar of any sentence."""

from mimicap.pipeline.errors import MimicapError

__version__ = "0.1.0"
__all__ = ["MimicapError", "__version__"]
