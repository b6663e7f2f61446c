"""A robot that stands on two wheels, with an MPU6050 and wheel encoders."""
