"""How rows and columns lie in a file or in a Python object."""
