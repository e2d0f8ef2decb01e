"""Finding words in the text again, so that their passages can be quoted."""
