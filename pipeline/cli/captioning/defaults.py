"""Defaults that `--help` shows, apart from the modules that are slow to import."""

BEAM, FORMS = 5, 3
