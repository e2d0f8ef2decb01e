"""The `firth` command. It parses, calls the library and prints."""
