"""The command line. It parses options and prints; the logic lives elsewhere."""
