"""The binary protocol and the text formats: bytes to samples and back."""
