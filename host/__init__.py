"""gapwalk. The public API is `host.api`; everything else may change."""
