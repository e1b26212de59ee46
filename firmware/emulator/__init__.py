"""A firmware binary in simavr, wired to the virtual glove."""
