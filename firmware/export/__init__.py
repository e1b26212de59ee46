"""What is handed to the user to flash: a model as an Arduino library, or the reference sketch."""
