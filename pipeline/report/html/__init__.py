"""Offline HTML pages: a dataset's report, and the human study."""
