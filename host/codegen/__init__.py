"""Controller and target to source files."""
