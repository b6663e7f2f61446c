"""What a user does. A workflow takes plain arguments, returns data, and prints nothing."""
