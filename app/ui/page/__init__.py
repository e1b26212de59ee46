"""The local page of `spell --ui` and `run --ui`."""
