"""The bench page, served by the real command, in Chromium."""

import re
import shutil
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import tomlkit
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as open_websocket

from host.api import connect
from host.boards.emulation.robot import rewiring
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.robots.model.reading.model_file import read_model
from host.runs.controllers import load_best
from host.workflows.bench.demo import Demo
from tests.support import ROOT
from tools.bench_page import bench_process, chromium, press, push_joystick

pytestmark = pytest.mark.xdist_group("page")

NAME = "<img src=x onerror=window.ran=1>{{ran=1}}`${ran=1}`</script>"
QUICK_AND_PATIENT = """
from host.robots.model import robot
from host.web import robot_view
from host.workflows.bench import attendant
robot._DRIVING_EFFORT = robot.Effort(1, 1, 6, 1, 3, 1)
robot_view._FRAMES_A_SECOND = 1  # they are drawn with no graphics card
attendant.SILENT_SECONDS = 3600  # so that a busy machine stops nothing
"""
# The page must not rely on the names being plain, as those from files are.
PARTS_LIKE_CODE = f"""
from host.web import panel
from host.workflows.bench.workbench import Workbench
label, readings = Workbench.label, panel.readings
Workbench.label = lambda bench, part: {NAME!r} + " " + label(bench, part)
panel.readings = lambda levels, battery_mv: readings(levels | {{{NAME!r}: 1}}, battery_mv)
"""
SOCKET = "_nicegui_ws/socket.io/?EIO=4&transport="
expect.set_options(timeout=300_000)  # which only ends a hang


@pytest.fixture(scope="module")
def folder(driven_run, tmp_path_factory):
    """A sound quadruped with a name like code, from a model file whose joints have such names too."""
    folder = tmp_path_factory.mktemp("bench")
    path = shutil.copytree(driven_run, folder / "run") / "experiment.toml"
    experiment = tomlkit.parse(path.read_text())
    experiment["name"], experiment["robot"]["emulated"]["limp"] = NAME, []
    model = (ROOT / "host/robots/model/quadruped.xml").read_text()
    model = model.replace("front_left_hip", "&lt;front left=hip&gt;").replace("front_left_knee", "{{front.left.knee}}")
    (folder / "dog.xml").write_text(model)
    experiment["robot"]["stored"]["mjcf"] = read_model(folder / "dog.xml", {})
    path.write_text(tomlkit.dumps(experiment))
    (folder / "calibration.toml").write_text("format = 2\nemulated = true\n# my note\n")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    options = "--target", "mega2560", "--port", "emulated", "--trials", 1
    with bench_process(folder, "run", *options, before=QUICK_AND_PATIENT + PARTS_LIKE_CODE) as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tabs(browser, address):
    """Opens tabs, which must ask for nothing from elsewhere and raise no error."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(300_000)
    context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_tab():
        (page := context.new_page()).goto(address)
        return page

    yield open_tab
    context.close()
    assert not faults


def match_joint(page, name, true_setup):
    """Do what an owner does, going by the emulated robot beside the model."""

    def wait_for_offset(degrees):
        page.wait_for_function(
            "wanted => Math.abs(document.body.innerText.match(/joint is (\\S+)°/)?.[1] - wanted) < 0.6", arg=degrees
        )

    sign, centre_deg = -1 if true_setup.reversed else 1, (true_setup.centre_us - 1500) * 0.09
    expect(page.get_by_role("heading", name=name.replace("_", " "))).to_be_visible()
    wait_for_offset(-sign * centre_deg)
    fives, halves = divmod(round(abs(centre_deg) * 2), 10)
    for shift in ["Shift+"] * fives + [""] * halves:
        page.keyboard.press(f"{shift}Arrow{'Right' if centre_deg > 0 else 'Left'}")
    wait_for_offset(0)
    press(page, "It matches")
    if true_setup.reversed:
        wait_for_offset(-60)
        press(page, "It moved the other way")
    wait_for_offset(0)
    press(page, "It moved the same way")


def speed_of(run, calibration):
    with connect(run / "best.json", "mega2560", "emulated", calibration=calibration) as robot:
        robot.drive(forward=1, seconds=5)
        return abs(complex(*robot.pose[:2])) / 5


def test_the_emulated_quadruped_goes_through_all_five_steps_and_then_walks_as_one_with_true_servos(tabs, folder):
    page, run, file, target = tabs(), folder / "run", folder / "calibration.toml", load_target("mega2560")
    body = load_best(run).body
    demo = Demo(Calibration().complete(body, target).devices(body, target), seed=1)
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(page.get_by_role("row", name="rear right knee servo 29")).to_be_visible()
    expect(page.get_by_role("cell", name=f"{NAME} front left hip", exact=True)).to_be_visible()
    expect(page.get_by_text("mega2560, build: ok")).to_be_visible()
    press(page, "Flash")
    expect(page.get_by_text("The emulated mega2560 has the controller")).to_be_visible()

    for name in ("Calibrate", "Start calibrating", "front left hip"):
        press(page, name)
    for role in ("button", "heading"):
        expect(page.get_by_role(role, name=f"{NAME} front left hip")).to_be_visible()
    expect(page.get_by_text(f"{NAME}: 100%")).to_be_visible()  # a sensor
    for pin in (23, 22):  # a mistake, which is then put right
        press(page, "Another joint moved")
        press(page, "front left knee")
        expect(page.get_by_role("heading", name=f"front left hip, on pin {pin}")).to_be_visible()
    for servo in demo.devices.actuators:
        match_joint(page, servo.name, servo.setup)
    expect(page.get_by_role("heading", name="All joints match")).to_be_visible()

    press(page, "3 Camera")
    press(page, "Switch the camera on")
    expect(page.get_by_text("pixels wide, which is enough")).to_be_visible()
    page.wait_for_function("document.querySelector('.picture img').naturalWidth > 0")

    press(page, "4 Adapt")
    press(page, "Start adapting")
    expect(page.get_by_text("The chosen controller scored")).to_be_visible()
    expect(page.get_by_role("img", name="Its path")).to_have_count(1)

    press(page, "5 Drive")
    press(page, "Start driving")
    push_joystick(page)
    expect(page.get_by_text(re.compile(r"(0\.[1-9]|[1-9]\.).* m from its start"))).to_be_visible()
    page.mouse.up()
    expect(page.get_by_text(f"{NAME}: 100%")).to_be_visible()
    press(page, "Leave it on the robot")
    expect(page.locator("nav [aria-description=done]")).to_have_count(5)
    assert page.evaluate("window.ran") is None and "# my note" in file.read_text()

    true = speed_of(run, "none")
    with rewiring(demo.rewire):
        assert speed_of(run, file) > 0.9 * true > 2 * speed_of(run, "none")


def test_the_robot_stands_at_the_space_bar_a_lost_focus_a_takeover_and_a_closed_tab(tabs):
    first, stopped = tabs(), "Stopped. Nothing moves until you go on."
    first.evaluate("navigator.getGamepads = () => [{mapping: 'standard', axes: window.axes}]; axes = [0, 0, 0]")

    def drives(page, words):
        expect(page.get_by_text(stopped)).to_be_hidden()
        expect(page.get_by_text(words)).to_be_visible()

    def stands(page):
        expect(page.get_by_text(stopped)).to_be_visible()
        expect(page.get_by_text(re.compile(r"Forward: 0%\s+Left: 0%\s+Turn: 0%.*It stands", re.S))).to_be_visible()

    press(first, "5 Drive")
    press(first, "Start driving")
    first.keyboard.down("w")
    drives(first, re.compile(r"Forward: 100%.*It walks", re.S))
    first.keyboard.press("Space")
    first.keyboard.down("w")  # still held, and so repeating
    stands(first)
    press(first, "Go on")
    first.evaluate("axes = [0, 0, 1]")
    drives(first, re.compile(r"Forward: 0%.*Turn: -100%.*It walks", re.S))
    first.evaluate("dispatchEvent(new Event('blur'))")
    stands(first)
    press(first, "Go on")
    first.keyboard.down("a")
    drives(first, re.compile(r"Turn: 100%.*It walks", re.S))
    first.evaluate("const emit = emitEvent; beats = 0; emitEvent = (...event) => (beats++, emit(...event)); 0")
    first.wait_for_function("beats > 3")  # though the command stays the same

    second = tabs()
    expect(second.get_by_text("Another tab has control")).to_be_visible()
    press(second, "Take control")
    stands(second)
    expect(first.get_by_role("application")).to_have_count(0)
    press(second, "Go on")
    second.keyboard.down("s")
    drives(second, re.compile(r"Forward: -100%.*It walks", re.S))
    second.close()
    stands(first)

    first.keyboard.down("w")  # and it is let go in another step
    press(first, "1 Connect")
    expect(first.get_by_text("Wire the robot")).to_be_visible()
    first.keyboard.up("w")
    press(first, "5 Drive")
    press(first, "Start driving")
    drives(first, re.compile(r"Forward: 0%\s+Left: 0%\s+Turn: 0%.*It stands", re.S))


def get(address, path=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    connection.request("GET", path or parts.path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_a_request_with_no_token_from_another_origin_or_for_another_host_gets_nothing(address):
    parts = urlsplit(address)
    strangers = [{"Origin": "http://localhost:1"}, {"Origin": "null"}, {"Host": f"rebound.example:{parts.port}"}]
    strangers.append({"Host": (name := f"rebound.example:{parts.port}"), "Origin": f"http://{name}"})
    for page in ("", "links/1.stl", "camera.jpg", f"{SOCKET}polling"):
        assert get(address, parts.path + page, Origin=f"http://{parts.netloc}")[0] == 200
        refused = [get(address, parts.path + page, **headers) for headers in strangers]
        refused += [get(address, prefix + page) for prefix in ("/", parts.path[:-2] + "/", parts.path[:-1] + "x/")]
        [(status, text)] = set(refused)
        assert status == 403 and b"Open the whole address" in text


def test_a_websocket_is_refused_likewise(address):
    parts = urlsplit(address)

    def greeting(host=parts.netloc, path=parts.path, origin=None):
        with (
            socket.create_connection((parts.hostname, parts.port)) as wire,
            open_websocket(f"ws://{host}{path}{SOCKET}websocket", sock=wire, origin=origin or f"http://{host}") as ws,
        ):
            return ws.recv()

    assert '"sid"' in greeting()
    for wrong in ({"path": "/"}, {"origin": "http://localhost:1"}, {"host": f"rebound.example:{parts.port}"}):
        with pytest.raises(InvalidStatus, match="403"):
            greeting(**wrong)


def test_it_listens_on_loopback_alone(address):
    port = urlsplit(address).port
    with open("/proc/net/tcp") as table:
        listening = [row[1] for row in map(str.split, table) if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
    assert listening == [f"0100007F:{port:04X}"]


def test_with_lan_it_also_answers_at_the_address_for_a_phone_and_only_with_the_token(folder):
    loopback = "from host.web import server\nserver._lan_addresses = lambda: ['127.0.0.2']"
    with bench_process(folder, "run", "--target", "mega2560", "--port", "emulated", "--lan", before=loopback) as (
        run,
        _,
    ):
        address = run.stdout.readline().strip()
        assert address.startswith("http://127.0.0.2:") and (get(address)[0], get(address, "/")[0]) == (200, 403)
