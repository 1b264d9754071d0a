"""From labelled examples and a recipe to a text model."""
