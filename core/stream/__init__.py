"""Samples to frames: clocks, joining hands, filling holes."""
