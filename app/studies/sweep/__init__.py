"""Where recognition breaks as the glove's design or conditions change."""
