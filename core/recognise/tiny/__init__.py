"""The method that fits on the glove. All that it does on a stream is in whole numbers."""
