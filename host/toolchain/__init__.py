"""Source files to an image. A module for each compiler."""
