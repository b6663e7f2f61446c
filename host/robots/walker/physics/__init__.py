"""The walker in MuJoCo. It shares no model code or constant with the minimal simulation."""
