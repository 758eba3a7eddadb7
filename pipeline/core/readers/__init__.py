"""Text files and tables, read as people save them."""
