"""Everything a SOURCE string can open."""
