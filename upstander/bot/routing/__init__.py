"""From a typed command or a pressed button to its handler."""
