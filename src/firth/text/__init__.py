"""From files or Python objects to documents, and from text to words."""
