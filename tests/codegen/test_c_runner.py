"""The C runner's protocol and safety rules."""

import struct
from itertools import pairwise

import pytest

from host.body.reference import BodyReference
from host.link import protocol
from host.link.protocol import BAKED_IN, PAUSE_FOR_BUTTON, Command, State, Status
from host.network.arithmetic import ONE
from host.network.reference import Reference
from tests.support import parameter_sets

SERVOS_STARTED_MS = 1000


def other_sets(board, count):
    return parameter_sets(board.firmware.controller.network, 4 + count, seed=7)[4:].tolist()


def counted(board, parameters, ticks, readings=None):
    controller = board.firmware.controller
    body_rules = BodyReference(controller.network, controller.body, trial_ticks=ticks)
    reference = Reference(controller.network, parameters)
    for _ in range(ticks):
        body_rules.count(reference.step(body_rules.sense(readings or [0] * len(controller.body.sensors))))
    return {name: body_rules.values[name] for name in controller.body.counters}


def test_the_greeting_describes_the_build(walker):
    firmware = walker.firmware
    ids = (firmware.build_id, firmware.controller_id)
    assert protocol.GREETING.unpack(walker.ask(Command.GREET)) == (protocol.VERSION, *ids, 1, 10, 8, 12, 100)


def test_a_trial_takes_its_time_counts_as_the_reference_and_releases_the_servos(walker):
    [parameters] = other_sets(walker, 1)
    walker.load(parameters)
    walker.order("sensor 0 1023", "battery 6000")
    walker.start(parameters, token=77, ticks=100)
    assert walker.fetch().state == State.WAITING
    walker.order("wait 5000", "battery 5100", "wait 100", "battery 5900", "wait 4900")
    assert walker.fetch().state == State.RUNNING
    assert len(walker.driven) == 12
    walker.wait(SERVOS_STARTED_MS)
    assert walker.driven == {}
    walker.wait(200_000)
    assert walker.fetch() == (77, State.DONE, 100, 0, 5100, counted(walker, parameters, 100, [ONE] + [0] * 7))


def test_a_repeated_start_never_runs_twice(walker):
    walker.start(ticks=20)
    walker.wait(2000)
    walker.start(ticks=20)
    walker.wait(1000)
    result, pulses = walker.fetch(), len(walker.pulses)
    assert result.state == State.DONE
    walker.start(ticks=20)
    walker.wait(5000)
    assert (walker.fetch(), len(walker.pulses)) == (result, pulses)


def test_slow_ticks_are_counted_as_missed_deadlines(walker):
    walker.start(ticks=20)
    walker.order(f"wait {SERVOS_STARTED_MS}", "slow 130", "wait 400", "slow 0", "wait 3000")
    assert walker.fetch()[1:4] == (State.DONE, 20, 3)


def test_a_half_received_parameter_set_never_runs(walker):
    [parameters] = other_sets(walker, 1)
    walker.load(parameters[:100])
    walker.start(parameters, expect=Status.WRONG_CHECKSUM)
    walker.start(walker.baked_in, expect=Status.WRONG_CHECKSUM)
    walker.order("wait 10000", "button", "wait 10000")
    assert walker.pulses == []
    walker.load(parameters[100:], first=100)
    walker.start(parameters)
    walker.wait(100)
    assert walker.driven


def test_a_load_with_one_value_out_of_range_stores_nothing(walker):
    first, second = walker.firmware.controller.network.parameters[:2]
    walker.load([first.high, second.high + 1], expect=Status.BAD_REQUEST)
    walker.load([first.high, second.low - 1], expect=Status.BAD_REQUEST)
    walker.load([walker.baked_in[-1], 0], first=len(walker.baked_in) - 1, expect=Status.BAD_REQUEST)
    walker.start(walker.baked_in)


def test_nothing_can_change_a_running_trial(walker):
    walker.start()
    walker.wait(SERVOS_STARTED_MS)
    walker.load(other_sets(walker, 1)[0], expect=Status.BUSY)
    walker.ask(Command.COPY, bytes([0, BAKED_IN]), Status.BUSY)
    walker.ask(Command.STEP, protocol.STEP.pack(0, 0, 0) + bytes(6), Status.BUSY)
    walker.ask(Command.POSE, protocol.POSE.pack(0, 1500), Status.BUSY)
    walker.start(token=2, expect=Status.BUSY)
    walker.ask(Command.GREET)
    walker.wait(2000)
    assert walker.fetch() == (1, State.DONE, 10, 0, 0, counted(walker, walker.baked_in, 10))


@pytest.mark.parametrize("wrong", [{"token": 0}, {"ticks": 0}, {"ticks": protocol.MAX_TICKS + 1}, {"slot": 1}])
def test_a_start_out_of_range_is_refused(walker, wrong):
    walker.start(**wrong, expect=Status.BAD_REQUEST)
    walker.wait(5000)
    assert walker.pulses == []


@pytest.mark.parametrize(
    ("order", "state"),
    [
        (f"frame {protocol.seal(0, Command.STOP).hex()}", State.STOPPED),
        (f"frame {protocol.seal(0, Command.EXIT).hex()}", State.STOPPED),
        ("button", State.STOPPED),
        ("dip", State.POWER_DIP),
    ],
)
def test_a_trial_stops_within_a_beat(walker, order, state):
    walker.start(ticks=1000)
    walker.wait(2000)
    assert walker.driven
    walker.order(order, "wait 20")
    assert (walker.driven, walker.fetch().state) == ({}, state)


def test_only_a_good_exit_leaves_the_runner(rover):
    rover.ask(Command.STOP)
    rover.ask(Command.EXIT, b"x", Status.BAD_REQUEST)
    assert rover.exits == 0
    rover.ask(Command.EXIT)
    assert rover.exits == 1


def test_a_watched_trial_stops_when_the_host_has_gone(walker):
    walker.start(ticks=1000, watch=2)
    for _ in range(3):
        walker.wait(1900)
        assert walker.fetch().state == State.RUNNING
    walker.order("wait 1500", "frame 00010203", "wait 550")
    assert (walker.driven, walker.fetch().state) == ({}, State.HOST_GONE)


def test_servos_start_one_at_a_time(walker):
    walker.start()
    walker.wait(SERVOS_STARTED_MS)
    starts = sorted({pulse.actuator: pulse.ms for pulse in reversed(walker.pulses)}.values())
    assert len(starts) == 12
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 60


def test_servos_use_their_whole_range_and_speed_and_no_more(walker):
    for token, parameters in enumerate(parameter_sets(walker.firmware.controller.network, 8).tolist(), start=1):
        walker.load(parameters)
        walker.start(parameters, token=token, ticks=40)
        walker.wait(5000)
    for microseconds in (0, 0xFFFF):
        for actuator in (0, 1):
            walker.ask(Command.POSE, protocol.POSE.pack(actuator, microseconds))
        walker.wait(1990)
    for actuator in range(12):
        widths = [pulse.us for pulse in walker.pulses if pulse.actuator == actuator and pulse.us]
        fastest = max(abs(later - earlier) for earlier, later in pairwise(widths))
        assert (min(widths), max(widths), fastest) == ((1200, 1800, 60) if actuator else (550, 1450, 10))


def test_a_reversed_servo_goes_the_other_way(walker):
    highest = [parameter.high for parameter in walker.firmware.controller.network.parameters]
    reference = Reference(walker.firmware.controller.network, highest)
    assert [reference.step([0, 0, 0]) for _ in range(30)][-1] == [ONE] * 12
    walker.load(highest)
    walker.start(highest, ticks=100)
    walker.wait(5000)
    assert list(walker.driven.values()) == [550] + [1800] * 11


def test_a_pose_is_released_after_silence(walker):
    walker.ask(Command.POSE, protocol.POSE.pack(3, 1700))
    walker.wait(protocol.POSE_HOLD_MS - 40)
    assert walker.driven == {3: 1700}
    walker.wait(80)
    assert walker.driven == {}


def test_with_no_host_the_button_runs_the_baked_in_controller_until_a_host_speaks(walker):
    walker.wait(2_000_000)  # past the wrap of every counter
    assert walker.pulses == []
    walker.order("button")
    walker.wait(100_000)
    assert len({pulse.us for pulse in walker.pulses}) > 10
    assert len(walker.driven) == 12
    assert walker.fetch()[:3] == (0, State.IDLE, 0)
    assert walker.driven == {}


def test_with_no_host_a_brick_starts_and_stops_at_its_button(rover):
    rover.wait(60_000)
    assert rover.pulses == []
    rover.order("button", "wait 1000")
    assert len(rover.driven) == 2
    rover.order("button", "wait 20")
    assert rover.driven == {}


def test_steps_match_the_reference_can_be_repeated_and_move_nothing(walker):
    reference = Reference(walker.firmware.controller.network, walker.baked_in)
    walker.ask(Command.STEP, protocol.STEP.pack(0, 1, 0) + bytes(6), Status.BAD_REQUEST)
    for number in range(20):
        inputs = [number * 800, -32_768, number % 2 * ONE]
        assert walker.step(number, inputs) == walker.step(number, inputs) == reference.step(inputs)
    walker.ask(Command.STEP, protocol.STEP.pack(0, 21, 0) + bytes(6), Status.BAD_REQUEST)
    walker.wait(10_000)
    assert walker.pulses == []


def test_sense_gives_the_battery_and_raw_readings(walker):
    walker.order("battery 7400", "sensor 6 1023", "sensor 7 5")
    assert struct.unpack("<3H", walker.ask(Command.SENSE, bytes([6]))) == (7400, 1023, 5)


def test_slots_run_in_turn_each_from_reset_with_a_pause_between(rover):
    sets = other_sets(rover, 2)
    rover.load(sets[0], slot=0)
    rover.ask(Command.COPY, bytes([1, 0]))
    rover.load(sets[1], slot=0)
    rover.ask(Command.COPY, bytes([0, BAKED_IN]))
    rover.load(sets[1], slot=2)
    rover.start(*sets, slot=1, ticks=20, pause=5)
    rover.wait(20 * rover.firmware.controller.network.tick_ms + 4900)
    assert [rover.fetch(slot).state for slot in range(3)] == [State.IDLE, State.DONE, State.WAITING]
    assert rover.driven == {}
    rover.wait(10_000)
    assert [rover.fetch(slot).counters for slot in (1, 2)] == [counted(rover, each, 20) for each in sets]
    assert rover.fetch(1).counters != rover.fetch(2).counters
    rover.start(rover.baked_in, token=2)


def test_a_pause_can_wait_for_the_button_and_a_stop_keeps_finished_results(rover):
    rover.start(*[rover.baked_in] * 3, pause=PAUSE_FOR_BUTTON)
    rover.wait(600_000)
    assert [rover.fetch(slot).state for slot in range(3)] == [State.DONE, State.WAITING, State.WAITING]
    rover.order("button", "wait 500")
    assert rover.fetch(1).state == State.RUNNING
    rover.order("button", "wait 20")
    assert [rover.fetch(slot).state for slot in range(3)] == [State.DONE, State.STOPPED, State.STOPPED]
