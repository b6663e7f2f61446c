"""The LEGO NXT, on USB or Bluetooth. Each firmware has a folder."""
