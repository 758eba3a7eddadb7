"""Result tables, pages, the study kit and SQL views."""
