"""Builds the mood model. The glossary, the Malay sentences and the signs are model-written and -labelled."""
