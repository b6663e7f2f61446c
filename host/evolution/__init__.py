"""Evolution: the optimisers, the loop over generations, and choosing the winner."""
