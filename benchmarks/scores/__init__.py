"""How good the vectors are, by analogies and rated pairs of words."""
