"""The truncated SVD of the matrix of positive pointwise mutual information (PMI).

Start with `spec`, which has the formula, and `reference`, which is the whole method in plain NumPy.
`pmi` multiplies by the sparse matrix, and `cpu` finds its leading singular vectors.
"""
