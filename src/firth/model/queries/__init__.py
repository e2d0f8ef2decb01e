"""Looking up words and their neighbours. `Model` has these classes' methods."""
