"""The hybrid, firth's default method: a blend of CBOW and the SVD of positive PMI.

Start with `spec`, which has the formula, and `reference`, which is the blend in plain NumPy. `cpu`
runs the two methods and blends their vectors.
"""
