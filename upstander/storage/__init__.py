"""Tables, queries, encryption, and files in and out."""
