"""Reading the words in an image: find the lines, recognise them, and join them into passages."""
