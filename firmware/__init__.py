"""The reference firmware, its build and its emulator."""
