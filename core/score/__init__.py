"""How well words and takes were recognised."""
