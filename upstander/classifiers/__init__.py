"""Text and images in, verdicts out. Knows no chat and no SQL."""
