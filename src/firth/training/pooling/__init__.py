"""Pooling of word forms: a step after training, in which a word borrows from its other forms.

Start with `spec`, which has the formula, and `reference`, which is the borrowing in plain NumPy.
`spelling` finds the pairs of words that differ only in their endings, `rules` keeps the changes of
ending that the vectors show to be regular, `predicting` predicts one form from another, and
`borrowing` moves the vectors. A run calls them through `pooler`.
"""
