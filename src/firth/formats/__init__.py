"""Other tools' vector files, a module for each."""
