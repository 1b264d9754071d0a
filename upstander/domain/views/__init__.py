"""What people are shown, and its wording, for any platform or the terminal to draw."""
