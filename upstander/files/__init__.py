"""Files in and out: labelled examples, chat history, CSV and JSON Lines."""
