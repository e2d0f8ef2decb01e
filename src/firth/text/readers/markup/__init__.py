"""What the elements of TEI, HTML, Word's XML and wikitext mean for the words around them.

One rule holds for all: markup ends a word, unless it is known to be inline.
"""
