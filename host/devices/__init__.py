"""The kinds of sensor and actuator. Each is one module here, and one template in firmware_templates/devices/."""
