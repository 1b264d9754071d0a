"""An adapter for each chat platform, and the interface that they share."""
