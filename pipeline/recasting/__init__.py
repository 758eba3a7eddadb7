"""Rewriting a true draft in an exemplar's grammatical form: propose, check, choose."""
