"""Fitting a community's model, and deciding whether it is better than the one in use."""
