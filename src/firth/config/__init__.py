"""How options are declared and checked. Each group of options lives beside its feature."""
