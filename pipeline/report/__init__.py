"""Result tables: our scores with their intervals, beside the papers' own."""
