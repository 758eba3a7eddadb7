"""Annotations, splits and exemplars, and each clip's video."""
