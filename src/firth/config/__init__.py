"""How options are declared and checked, and the groups that no method owns."""
