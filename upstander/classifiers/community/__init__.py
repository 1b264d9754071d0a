"""A small model for each community, which moves the base model's scores towards its moderators' labels.

`model` is all that the bot imports. `classifiers.training.community` fits one and measures it.
"""
