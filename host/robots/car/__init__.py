"""A two-wheeled car that avoids obstacles, with an HC-SR04 and wheel encoders."""
