"""The schedule: retraining, model versions, weekly reports and retention."""
