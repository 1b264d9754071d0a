"""Tables, queries, encryption and backups."""
