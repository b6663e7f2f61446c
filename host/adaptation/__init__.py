"""Finding, in a few trials, the controller that suits one real robot as it is today."""
