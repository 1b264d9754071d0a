"""The five published methods, as scorers. None is part of the shipped text model."""
