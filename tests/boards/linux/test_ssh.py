"""The commands over a real ssh and sshd on loopback, and on the port `local`. The devices are stand-ins."""

import getpass
import os
import re
import shlex
import subprocess
from contextlib import closing
from unittest import mock

import pytest

from host import api
from host.boards.emulation.robot import emulated_robot
from host.boards.linux.checks import examine_computer
from host.boards.linux.shell import Shell
from host.boards.linux.transport import PipeTransport
from host.body.controller import read_controller
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.link.transport import no_trace
from host.support.errors import BadInput
from tests.boards.linux.support import Stand, behind_sshd, in_real_time, robots_environment, script
from tests.boards.linux.test_program import LINUX, two_servos
from tests.support import gapwalk_in_process as gapwalk
from tests.support import wait_until

pytestmark = pytest.mark.xdist_group("sshd")


@pytest.fixture(scope="module")
def robot(tmp_path_factory, driven_run):
    """A flashed robot. `options` name it to a command."""
    folder, body = tmp_path_factory.mktemp("robot"), read_controller(driven_run / "best.json").body
    emulated = emulated_robot(load_target("linux"), body, Calibration(), Stand())
    with in_real_time(emulated) as (kernel, computer):
        environment = robots_environment(folder, kernel)
        with behind_sshd(folder, environment) as robot:
            robot.run, robot.options = driven_run, ("--target", "linux", "--port", robot.port)
            robot.kernel, robot.computer, robot.plant, robot.environment = kernel, computer, emulated.plant, environment
            assert "has no program" in gapwalk("verify", robot.run, *robot.options, expect=1).stderr
            robot.flashed = gapwalk("flash", robot.run, *robot.options).stdout
            yield robot


def test_flash_builds_it_there_and_says_that_the_devices_are_stand_ins(robot):
    assert "The emulated linux is flashed and verified" in robot.flashed
    assert "run ~/.gapwalk/gapwalk-robot on the robot" in robot.flashed
    assert "already has this image" in gapwalk("flash", robot.run, *robot.options).stdout
    assert "equals the reference" in gapwalk("verify", robot.run, *robot.options, "--steps", 20).stdout


def test_a_trial_runs_and_is_recorded(robot, tmp_path):
    before, path = robot.plant.walks, tmp_path / "trial.csv"
    gapwalk("trial", robot.run, *robot.options, "--ticks", 10, "--record", path)
    assert robot.plant.walks == before + 1
    assert "recorded outputs at all 10 ticks" in gapwalk("replay", robot.run, "--inputs", path).stderr


def test_killing_ssh_releases_a_driven_robot_and_no_late_command_restarts_it(robot):
    with api.connect(robot.run, target="linux", port=robot.port) as driven:
        driven.drive(forward=1)
        assert driven.emulated and all(robot.computer.pulses_us)
        driven._runner.connection.transport._process.kill()
        wait_until(lambda: not robot.kernel.processes)
        assert not any(robot.computer.pulses_us)
        with pytest.raises(api.GapwalkError, match=r"was reset|link is lost"):
            driven.drive(forward=1)
        assert not any(robot.computer.pulses_us)


def test_a_host_takes_over_from_a_robot_that_runs_alone_which_then_waits_for_its_button(robot, monkeypatch):
    for name, value in robot.environment.items():
        monkeypatch.setenv(name, value)
    program, has_button = robot.folder / "home/.gapwalk/gapwalk-robot", lambda: 17 in robot.computer.gpio.lines
    wait_until(lambda: not robot.kernel.processes)
    with subprocess.Popen([program]) as alone:
        try:
            wait_until(has_button)
            second = subprocess.run([program], capture_output=True, text=True)
            assert (second.returncode, "Another gapwalk-robot" in second.stderr) == (3, True)
            robot.computer.press_button()
            wait_until(lambda: all(robot.computer.pulses_us))
            with closing(PipeTransport(Shell("local"), no_trace)):
                assert not any(robot.computer.pulses_us)
            wait_until(lambda: len(robot.kernel.processes) == 2 and has_button())
            assert not any(robot.computer.pulses_us)
            robot.computer.press_button()
            wait_until(lambda: all(robot.computer.pulses_us))
        finally:
            alone.terminate()
    assert not any(robot.computer.pulses_us)


def test_doctor_names_a_host_key_that_is_unknown_or_has_changed_and_a_key_that_is_refused(robot):
    known, keys = robot.folder / "known_hosts", robot.folder / "key.pub"
    impostor = f"{known.read_text().split()[0]} {keys.read_text()}"
    for path, text, advice in (
        (known, "", "does not know"),
        (known, impostor, "is not the one"),
        (keys, "", "copy-id"),
    ):
        before = path.read_text()
        path.write_text(text)
        try:
            assert advice in gapwalk("doctor", *robot.options, expect=1).stdout
            assert path.read_text() == text
        finally:
            path.write_text(before)


def test_doctor_names_a_missing_interface_group_and_compiler(tmp_path, monkeypatch):
    device, options = tmp_path / "i2c-1", ("doctor", "--target", tmp_path, "--port", "ssh://robot")
    (tmp_path / "target.toml").write_text(f'format = 1\nextends = "linux"\nvalues.i2c_device = "{device}"\n')
    as_user = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()
    last_argument = ("sh", "-c", 'printf "pi here\\nHi"; for last; do :; done; eval "$last"', "sh")
    monkeypatch.setenv("GAPWALK_SSH", str(script(tmp_path / "ssh", *as_user, *last_argument)))
    assert f"There is no {device}. Turn the I2C interface on" in gapwalk(*options, expect=1).stdout
    device.touch(0o060)
    if os.geteuid() == 0:
        os.chown(device, 1, 1)
    assert f"sudo usermod -aG {device.group()} " in gapwalk(*options, expect=1).stdout
    device.chmod(0o666)
    printed = gapwalk(*options).stdout
    assert "problem" not in printed and f"as {getpass.getuser()}" in printed
    monkeypatch.setenv("CC", "no-such-compiler")
    assert "There is no C compiler" in gapwalk(*options, expect=1).stdout
    monkeypatch.setenv("CC", "cc -nostdinc")
    assert "lacks the headers" in gapwalk(*options, expect=1).stdout


def test_doctor_knows_a_login_console_on_the_servos_port():
    shell = mock.Mock(run=lambda script: "user pi\nserial tty\n")
    firmware = generate(two_servos(), LINUX, Calibration(bus={"family": "sts", "port": "/dev/serial0"}))
    assert "turn the login shell off" in list(examine_computer(shell, LINUX, firmware))[-1].text


@pytest.mark.parametrize(
    "port",
    [
        "ssh://-oProxyCommand=x",
        "ssh://-l@robot",
        "ssh://pi@robot;id",
        "ssh://pi@'a'",
        "ssh://a:0",
        "ssh://a\n",
        "/dev/x",
    ],
)
def test_a_port_that_is_no_plain_address_is_refused(port):
    with pytest.raises(BadInput, match="ssh://USER@HOST"):
        Shell(port)


def test_an_address_reaches_ssh_as_its_user_host_and_port():
    assert Shell("ssh://pi@[fe80::1%wlan0]:2222").command("true")[-4:-1] == ["-p", "2222", "pi@fe80::1%wlan0"]
    assert Shell("SSH://Robot.local/").command("true")[-2] == "Robot.local"


def test_a_script_reaches_sh_with_nothing_that_another_login_shell_reads_in_quotes():
    text = 'it\'s "a" \\\\ \\0 \\c !1 $HOME `id` 100%\n2nd line\n'
    *_, line = Shell("ssh://robot").command(f"printf %s {shlex.quote(text)}; cat; exit 7")
    assert not re.search(r"""[\n!]|\\\\|\\'|'"'""", line)
    for login_shell in ("sh", "bash", "tcsh"):
        done = subprocess.run([login_shell, "-c", line], input="given", capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (7, f"{text}given")


def test_with_no_port_the_message_says_how_to_name_one(driven_run):
    assert "ssh://USER@HOST" in gapwalk("flash", driven_run, "--target", "linux", expect=2).stderr
