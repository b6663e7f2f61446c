"""The runner's bus, for each family on linux and for some on the Arduinos, against stand-ins and the makers' SDKs."""

from contextlib import closing, contextmanager
from unittest import mock

import pytest

from host.boards.emulation.pty_port import PtyPort
from host.boards.emulation.servo_bus import ServoBus
from host.codegen.firmware import generate
from host.devices.bus.family import families
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link.protocol import Condition
from host.network.arithmetic import ONE
from host.support.errors import GapwalkError
from host.trials.recorder import Recorder
from host.trials.scoring import Scorer
from host.trials.single import run_baked_in
from tests.bridge import in_background
from tests.bus.peers import PEERS
from tests.bus.support import JOINTS, passes, swaying, tapped
from tests.codegen.c_support import compile_for_host, output_of
from tests.support import later, run_until

BOARDS = [*(("linux", family) for family in families()), ("mega2560", "lx16a"), ("sketch", "dynamixel2")]


@pytest.fixture(
    scope="module",
    params=[pytest.param(each, marks=pytest.mark.xdist_group("-".join(each))) for each in BOARDS],
    ids=str,
)
def flashed_board(request):
    with tapped(*request.param) as board:
        board.family_name, board.family = request.param[1], families()[request.param[1]]
        yield board


@pytest.fixture
def board(flashed_board):
    """With new servos, which the runner has found to be well."""
    board, runner = flashed_board, flashed_board.runner()
    runner.stop()
    board.bus.servos, board.bus.echoes = ServoBus(board.emulated_robot.devices.bus_servos).servos, True
    run_until(board.emulator, lambda: all(runner.servo(each).condition == Condition.FINE for each in (4, 17)))
    board.sent.clear()
    yield board
    assert board.bus.collisions == 0


def trial(board, ticks, scorer=None):
    return run_baked_in(board, ticks, (), 0, scorer)


def counts(board, degrees):
    return degrees * board.family.sweep_counts / board.family.sweep_deg


@contextmanager
def peer_on_pty(board):
    """The family's SDK, and other stand-ins at the far end of its serial port."""
    bus = ServoBus(board.emulated_robot.devices.bus_servos)
    with (
        PtyPort() as pty,
        in_background(lambda: pty.wait(0.02) or pty.write(bus.answer(pty.read()))),
        closing(PEERS[board.family_name](pty.path)) as peer,
    ):
        yield peer, bus.servos


def test_the_makers_sdk_drives_the_stand_ins_and_sends_the_runners_packets(board):
    middle = board.bus.servos["joint1"].position
    trial(board, 50)
    goals, ours = {each.id: each.goal for each in board.bus.servos.values()}, b"".join(data for *_, data in board.sent)
    with peer_on_pty(board) as (peer, servos):
        servos["joint7"].position, servos["joint7"].temperature_c = 765, 41
        assert (peer.position(7), peer.temperature(7)) == (765, 41)
        peer.move(7, 300)
        assert (peer.position(7), servos["joint7"].goal, servos["joint7"].has_torque) == (765, 300, True)
        for id in goals:
            assert peer.position(id) == (765 if id == 7 else middle)

        def first_write(action, *arguments, count=1):
            with mock.patch.object(peer.port.ser, "write", wraps=peer.port.ser.write) as write:
                action(*arguments)
            return b"".join(bytes(call.args[0]) for call in write.call_args_list[:count])

        assert first_write(peer.position, 7) in ours
        assert first_write(peer.temperature, 1) in ours or first_write(peer.temperature, 10) in ours
        assert first_write(peer.write_all, "goal", goals, count=18) in ours
        assert first_write(peer.write_all, "torque", dict.fromkeys(goals, 0), count=18) in ours
        peer.temperature(18)  # whose reply shows that the writes have arrived
        assert [(each.goal, each.has_torque) for each in servos.values()] == [(goal, False) for goal in goals.values()]


@pytest.mark.parametrize("echoes", [True, False])
def test_one_pass_writes_18_servos_within_each_tick(board, echoes):
    board.bus.echoes = echoes
    assert trial(board, 20) == {"ticks": 20, "missed_deadlines": 0}
    last = passes(board.sent, board.family)[-20:]
    assert all(each.servos == 18 and each.end_us - each.start_us < 20_000 for each in last)
    beats = [(each.start_us - last[0].start_us) / 20_000 for each in last]
    assert beats == pytest.approx(range(20), abs=0.25)


def test_torque_comes_on_where_each_joint_lies_and_it_rises_slowly(board):
    servos, middle, seen = board.bus.servos, board.bus.servos["joint1"].position, []
    servos["joint1"].position += round(counts(board, 50))  # beyond its travel
    servos["joint2"].position -= round(counts(board, 20))
    servos["joint3"].position += 4096 * board.family.counts_turns
    board.emulator.clock.sleep(0.1)
    step = board.emulator.step
    with mock.patch.object(board.emulator, "step", lambda: [seen.append(servos["joint1"].position), step()]):
        trial(board, 2)
    assert max(each.largest_jump for each in servos.values()) <= 1
    assert min(seen) == pytest.approx(middle, abs=1)
    assert max(earlier - later for earlier, later in zip(seen, seen[10:], strict=False)) < counts(board, 14)
    run_until(board.emulator, lambda: not any(each.has_torque for each in servos.values()), 0.1)


FAULTS = {
    "has overheated": lambda bus: setattr(bus.servos["joint5"], "temperature_c", 66),
    "reports an overload": lambda bus: setattr(bus.servos["joint5"], "is_overloaded", True),
    "does not answer": lambda bus: bus.servos.pop("joint5"),
    "has switched its torque off": lambda bus: setattr(bus.servos["joint5"], "_set_torque", lambda is_on: None),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_servo_that_fails_stops_the_robot_and_voids_the_trial(board, fault):
    if fault == "reports an overload" and board.family.protocol == "hiwonder":
        pytest.skip("It has no way to.")
    later(board.emulator, 0.4 * (fault != "has switched its torque off"), lambda: FAULTS[fault](board.bus))
    began = board.emulator.clock.now()
    with pytest.raises(GapwalkError, match=f"void: the servo of joint5, id 5, {fault}"):
        trial(board, 1000)
    assert board.emulator.clock.now() - began < 2.5
    run_until(board.emulator, lambda: not any(each.has_torque for each in board.bus.servos.values()), 0.1)
    if fault != "has switched its torque off":
        with pytest.raises(GapwalkError, match=f"joint5, id 5, {fault}"):
            board.runner().pose(4, 1500)


def test_a_recording_has_each_angle_in_the_commands_unit_and_the_load(board):
    board.bus.servos["joint2"].load = -0.25
    recorder = Recorder(Scorer(None, board.operator), board, JOINTS)
    trial(board, 30, recorder)
    recording = recorder.unfinished()
    for column, name in enumerate(JOINTS[:2]):
        angles, loads = recording.feedback[name]
        ticks = [
            tick for tick, angle in enumerate(angles) if tick > 2 and angle and all(recording.ticks[tick - 3 : tick])
        ]
        for tick in ticks:
            earliest, latest = (recording.ticks[tick - age][column] for age in (3, 1))
            assert earliest - ONE / counts(board, 60) <= angles[tick] <= latest + ONE / counts(board, 60)
        assert angles[ticks[-1]] > 0.6 * ONE
    assert loads[tick] == (pytest.approx(ONE / 4, abs=ONE / 885) if board.family.load else None)


RELEASE_BEHIND_A_QUESTION = """
#include <stdio.h>
#include "actuators.c"
static uint16_t now_ms;
uint16_t board_millis(void) { return now_ms; }
int16_t board_bus_read(void) { return -1; }
void board_set_pulse(uint8_t actuator, uint16_t microseconds) { (void)actuator, (void)microseconds; }
void board_release(uint8_t actuator) { (void)actuator; }
void board_bus_write(const uint8_t *bytes, uint8_t count)
{
    if (bytes[AT_INSTRUCTION] == INSTRUCTION_SYNC_WRITE && bytes[AT_VALUES] == torque_register.address)
        printf("torque=%d ", bytes[count - 2]);
}
int main(void)
{
    actuators_centre();
    bus_aim(0, 1500);
    actuators_beat();
    now_ms++;
    bus_serve();
    actuators_release();
    for (; !actuators_released(); now_ms++)
        bus_serve();
    printf("released");
}
"""


def test_servos_count_as_released_only_once_they_have_been_told(tmp_path):
    """A Pico W then joins its network, and does nothing else for 15 s."""
    generate(swaying(JOINTS[:1]), load_target("mega2560"), Calibration(bus={"family": "sts"})).write(tmp_path)
    (tmp_path / "check.c").write_text(RELEASE_BEHIND_A_QUESTION)
    program = compile_for_host(tmp_path, "check.c", flags=("-ffunction-sections", "-Wl,--gc-sections"))
    assert output_of(program).endswith("torque=1 torque=0 released")
