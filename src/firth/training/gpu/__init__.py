"""The trainers for a CUDA GPU."""
