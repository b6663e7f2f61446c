"""What the two LEGO families share: Java tools, and running a brick's program on this computer."""
