"""Cards for moderators and notices for members, each drawn from the case as it is now."""
