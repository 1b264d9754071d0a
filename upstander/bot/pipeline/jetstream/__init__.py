"""The inbox on NATS JetStream, for a bot that runs on more than one machine."""
