"""What several readers are built from."""
