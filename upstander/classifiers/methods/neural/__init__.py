"""The parts that the published networks share: a learning-rate schedule, a fitting loop, a belief network."""
