"""The ways to learn vectors, a folder for each. `registry` lists them."""
