"""What every model needs: hub loading, checkpoints, features and speaker encoders."""

import os

# ONNX Runtime's builds send usage events unless they find this on import, which other libraries may bring about.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
