"""The negative numbers in a stream of word ids."""

BREAK = -1  # Ends a segment. No window crosses it.
DOCUMENT_END = -2  # Only while encoding. It ends a segment too.
DROPPED = -3  # Only while encoding: a word that is left out.
