"""From a text to words, and from words to numbers, as the published methods need them."""
