"""The queries, grouped by subject. `Store` holds one of each group."""
