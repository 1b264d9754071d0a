"""Converts the public data sets into one row format."""
