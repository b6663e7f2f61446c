"""An infrared distance sensor with an analogue output. It reads 0 with nothing in sight and ONE at its nearest."""

from host.devices.analog import AnalogSensor


class Distance(AnalogSensor):
    kind = "distance"
    places = ("with nothing in front of it", "with an obstacle as near as it can see one")
