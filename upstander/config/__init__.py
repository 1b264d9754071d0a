"""The operator's settings and a community's policy."""
