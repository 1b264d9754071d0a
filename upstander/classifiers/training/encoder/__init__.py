"""The sentence encoder: its vocabulary, its fine-tuning and its export."""
