"""Names what is wrong with a glove, and the fix."""
