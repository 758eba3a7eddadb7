"""Annotations of each dataset, read into the `clips` and `captions` tables."""
