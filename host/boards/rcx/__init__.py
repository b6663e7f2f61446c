"""The LEGO RCX and its infrared towers. Each firmware has a folder."""
