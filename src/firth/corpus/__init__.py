"""From files or Python objects to a stream of word ids."""
