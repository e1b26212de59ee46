"""The virtual glove."""
