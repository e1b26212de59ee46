"""What spoils a dataset."""
