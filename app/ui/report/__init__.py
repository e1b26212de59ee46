"""Self-contained HTML reports, all from one renderer."""
