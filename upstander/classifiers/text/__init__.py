"""The text classifier: normalising, the scorers, and the stacker that joins their scores."""
