"""Hardware in the loop: sources, checks and the pytest plugin."""
