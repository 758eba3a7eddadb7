"""DuckDB views over what the workflow has written."""
