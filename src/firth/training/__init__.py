"""The one training loop, and a trainer for each method."""
