"""The walker in MuJoCo. It shares no model code or figure with the minimal simulation."""
