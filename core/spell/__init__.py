"""Letters to text: sentence rules, suggestions, and the fingerspelling paper's networks."""
