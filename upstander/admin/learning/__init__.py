"""From a community's labels to its retrained model."""
