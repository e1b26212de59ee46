"""Works out the wiring of a sketch that comes without a board file."""
