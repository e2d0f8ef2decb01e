"""How the use of words differs between corpora, periods or groups."""
