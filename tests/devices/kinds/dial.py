"""An actuator that takes no pulse. Its template puts each command into two registers of the chip."""

from host.devices.base import ActuatorDevice, Drive, Setup


class Dial(ActuatorDevice):
    kind = "dial"
    setup_type = Setup
    pin_lists = {"pin": "switch"}
    is_pulsed = False
    drive = Drive(centre_us=1500, reach_us=500, step_us=0)

    def calibrate(self, dialogue):
        return self.setup

    def command(self, pins):
        return None
