"""Self-contained HTML pages for runs and studies."""
