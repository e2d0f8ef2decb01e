"""Training on a GPU, in PyTorch, and on a cluster."""
