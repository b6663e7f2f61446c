"""A light sensor that faces the floor. It reads 0 on black and ONE on white."""

from host.devices.analog import AnalogSensor


class Light(AnalogSensor):
    """LEGO's sensors use only a small part of the scale, so a brick's target gives `light_levels`."""

    kind = "light"
    places = ("over the darkest floor", "over the brightest floor")
