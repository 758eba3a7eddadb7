"""A blind study of captions: a page or a sheet for raters, and a figure from what they return."""
