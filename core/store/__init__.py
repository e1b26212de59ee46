"""Stored files. The only part of core that touches the disk."""
