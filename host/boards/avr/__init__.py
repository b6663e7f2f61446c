"""Arduinos with an AVR chip, programmed without the Arduino core."""
