"""Finding passages and documents."""
