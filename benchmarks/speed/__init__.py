"""How fast firth trains, reads and writes on one machine's CPU."""
