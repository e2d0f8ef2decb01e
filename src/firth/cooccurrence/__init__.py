"""How often words occur near each other."""
