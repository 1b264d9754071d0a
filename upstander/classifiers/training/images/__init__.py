"""Building an image model from labelled pictures. Needs the `train` extra."""
