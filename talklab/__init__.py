"""What every model needs: hub loading, checkpoints, features and speaker encoders."""
