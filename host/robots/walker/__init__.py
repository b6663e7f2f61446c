"""A walker with two servos a leg: Jakobi's octopod, and others with more or fewer legs."""
