"""The Java against what leJOS's interpreters really do. Measured figures are from 3.0-RC2's firmware in brickEmu."""

import random
import re
import subprocess

import pytest

from host.boards.bricks import java
from host.boards.build import build
from host.boards.catalog import toolchain_of
from host.boards.nxt.lejos import toolchain as lejos_nxt
from host.boards.rcx.lejos import toolchain as lejos_rcx
from host.boards.rcx.lejos.tinyvm_mistakes import as_on_tinyvm
from host.body.description import Actuator, Body, Sensor, Variable
from host.body.reference import BodyReference
from host.codegen.firmware import generate
from host.hardware.calibration import Calibration
from host.hardware.target import load_target
from host.network.reference import Reference
from host.robots.rover.robot import Rover
from host.support.errors import BadInput, GapwalkError
from tests.boards.test_build import needs, rover_with
from tests.codegen.c_support import controller_of, modular_network
from tests.codegen.test_c_body import lamp, random_body
from tests.runners.stepped_brick import SteppedBrick
from tests.support import random_controller

# Each does as Java says in op_*.hc of TinyVM (leJOS 3.0-RC2, src/javavm) and of NXJ (0.9.1, nxtvm/javavm).
CHECKED = {
    *("aconst_null", "iconst", "bipush", "sipush", "ldc", "iload", "istore", "aload", "astore", "iinc"),
    *("iadd", "isub", "imul", "ineg", "ishl", "ishr", "iand", "ior", "ixor", "i2b", "i2s", "l2i", "pop", "dup", "dup2"),
    *("ifeq", "ifne", "iflt", "ifle", "ifgt", "ifge", "ifnull", "ifnonnull", "if_icmpeq", "if_icmpne", "goto"),
    *("newarray", "anewarray", "multianewarray", "arraylength", "getstatic", "putstatic"),
    *(kind + access for kind in "absi" for access in ("aload", "astore")),
    *("invokestatic", "invokespecial", "invokevirtual", "ireturn", "return", "athrow"),
    # TinyVM gets these right only for some values, and the emulator makes the same mistakes.
    *("if_icmplt", "if_icmple", "if_icmpgt", "if_icmpge", "idiv"),
    "i2l",  # TinyVM drops the sign. Only times to sleep are widened.
}
CHECKED_ON_NXJ = {"new", "getfield", "putfield", "ldc_w", "ldc2_w", "monitorenter", "monitorexit"}
FAR = 2**31 - 1
FAR_APART = [f"high {order} low" for order in ("<", "<=", ">", ">=")] + ["min(high, low)", "max(low, high)"]
FAR_APART += ["low < high", "min(low, high)", "max(high, low)", "isqrt(low)", "isqrt(high)", "low >= low"]


def listing_of(controller, target, folder):
    """The program as javap shows it, before the emulator rewrites it."""
    firmware = generate(controller, load_target(target))
    firmware.write(folder)
    classes = java.compile_with_stand_ins(
        firmware, folder, (lejos_rcx if target == "rcx-lejos" else lejos_nxt).STAND_INS
    )
    for name in java.class_files(firmware):
        (folder / name).write_bytes(classes[name])
    return subprocess.check_output(["javap", "-c", "-p", *java.class_files(firmware)], cwd=folder, text=True)


def varied_controller():
    """Gates, leaks, servos and every function of a rule."""
    controller = controller_of(modular_network(1))
    rules = [
        Variable(name="high", rule="isqrt(abs(in0 - 5)) if in0 and not high else min(high, in0 >> 2)"),
        Variable(name="wide", rule="wide < other or -in0 != 3", low=-FAR, high=FAR),
        Variable(name="other", rule="max(wide, 100000 * in0)", low=-FAR, high=FAR),
    ]
    body = controller.body.model_copy(update={"after": tuple(rules), "counters": ("high",)})
    return controller.model_copy(update={"body": body})


@pytest.mark.parametrize("target", ["rcx-lejos", "nxt-lejos"])
@pytest.mark.parametrize(
    "controller", [random_controller(Rover(), "rover"), varied_controller()], ids=["rover", "varied"]
)
def test_the_classes_use_only_instructions_that_were_checked(controller, target, tmp_path):
    listing = listing_of(controller, target, tmp_path)
    code = [re.sub(r"_m?\d$", "", opcode) for opcode in re.findall(r"^ +\d+: (\w+)", listing, re.MULTILINE)]
    assert "imul" in code
    assert set(code) <= (CHECKED if target == "rcx-lejos" else CHECKED | CHECKED_ON_NXJ)
    if target == "rcx-lejos":
        divisors = {code[place - 1] for place, opcode in enumerate(code) if opcode == "idiv"}
        assert divisors <= {"iconst", "bipush", "sipush"}, "TinyVM keeps 16 bits of a divisor."
        assert not re.search("// String|java/lang/Math", listing)
        for method in re.split(r"\n(?=  \S)", listing):
            assert "newarray" not in method or method.startswith("  static {}"), "The RCX has no garbage collector."


def test_the_emulator_makes_tinyvms_mistakes(tmp_path):
    (tmp_path / "Quirks.java").write_text("""
        class Quirks {
            static int big = 0x18000, far = 2000000000;
            static char[] letters = {0x8000};
            public static void main(String[] arguments) {
                int[] found = {(char) big, letters[0], far > -far ? 1 : 0, far > 5 ? 1 : 0, far / (big + 0x8002)};
                System.out.print(java.util.Arrays.toString(found));
            }
        }""")
    (tmp_path / "Clock.java").write_text("package lockstep; public class Clock { public static void spend(int us) {} }")
    java.JAVAC.run(*java.FLAGS, "-d", ".", "Quirks.java", "Clock.java", folder=tmp_path)
    path = tmp_path / "Quirks.class"
    path.write_bytes(as_on_tinyvm(path.read_bytes()))
    assert java.JAVA.run("Quirks", folder=tmp_path) == "[-32768, -32768, 0, 1, 1000000000]"


def far_apart_body():
    ends = [Variable(name=name, rule=str(end), low=-FAR, high=FAR) for name, end in (("high", FAR), ("low", -FAR))]
    rules = [Variable(name=f"r{i}", rule=rule, low=-FAR, high=FAR) for i, rule in enumerate(FAR_APART)]
    rules.append(Variable(name="held", rule="low"))
    return Body(
        sensors=[Sensor(name="eye", kind="light")],
        actuators=[Actuator(name="lamp", kind="motor")],
        after=[*ends, *rules],
        counters=[rule.name for rule in rules],
    )


def few_random_rules(seed):
    """As many as fit an RCX. The other variables keep values from all over their ranges."""
    body, rng = random_body(seed), random.Random(seed)
    kept = body.after[:20]
    used = set(re.findall(r"x\d+", " ".join(each.rule for each in kept)))
    others = [
        each.model_copy(update={"rule": each.name, "start": rng.randint(each.low, each.high)})
        for each in body.after[20:]
        if each.name in used
    ]
    return body.model_copy(update={"after": (*others, *kept), "counters": tuple(each.name for each in kept)})


@pytest.mark.parametrize("body", [far_apart_body(), few_random_rules(0)], ids=["far apart", "random"])
def test_rules_count_on_the_rcx_as_in_the_reference(body, tmp_path):
    controller = controller_of(lamp(), body)
    levels = Calibration(sensors={sensor.name: {"zero": 0, "full": 1023} for sensor in body.sensors})
    firmware = generate(controller, load_target("rcx-lejos"), levels)
    body_rules, reference = (
        BodyReference(controller.network, body),
        Reference(controller.network, controller.parameters),
    )
    for _ in range(5):
        body_rules.count(reference.step(body_rules.sense([0] * len(body.sensors))))
    with SteppedBrick(firmware, build(firmware, tmp_path, emulated=True).path) as brick:
        brick.start(ticks=5)
        brick.wait(5000)
        assert brick.fetch().counters == {name: body_rules.values[name] for name in body.counters}


def test_a_body_with_more_constants_than_the_linker_takes_is_refused(tmp_path):
    with pytest.raises(BadInput, match="more names and constants than leJOS for the RCX can link"):
        build(generate(controller_of(lamp(), random_body(0)), load_target("rcx-lejos")), tmp_path, emulated=True)


@pytest.mark.parametrize("tick_ms", [100, 150])
def test_a_tick_that_is_too_short_is_foreseen_and_is_missed_on_the_emulator(tick_ms, tmp_path):
    rover = random_controller(Rover(), "rover")
    controller = rover.model_copy(update={"network": rover.network.model_copy(update={"tick_ms": tick_ms})})
    firmware = generate(controller, load_target("rcx-lejos"))
    image = build(firmware, tmp_path, emulated=True)
    measured_ms = 115
    assert measured_ms <= int(re.search(r"up to (\d+) ms", image.note)[1]) < 1.15 * measured_ms
    with SteppedBrick(firmware, image.path) as brick:
        brick.start(ticks=20)
        brick.wait(5000)
        missed = brick.fetch().missed_deadlines
    assert (missed >= 19, "tick_ms is 100" in image.warning) == (tick_ms == 100,) * 2
    assert tick_ms == 100 or (missed, image.warning) == (0, "")


def test_the_rover_keeps_ten_slots_and_room_for_both_stacks_to_grow(tmp_path):
    firmware = generate(random_controller(Rover(), "rover"), load_target("rcx-lejos"))
    image = build(firmware, tmp_path, emulated=True)
    assert "SLOTS = 10;" in (tmp_path / "Trial.java").read_text()
    measured_objects, measured_stacks_and_holes = 3546, 698
    next_frames, next_words = 4 + 13 * 10, 4 + 67 * 4
    assert (
        image.ram_bytes - image.flash_bytes >= measured_objects + measured_stacks_and_holes + next_frames + next_words
    )


@needs("LEJOS_HOME")
@pytest.mark.parametrize("controller", [random_controller(Rover(), "rover"), rover_with(3), varied_controller()])
def test_the_emulators_estimate_is_near_the_linked_size(controller, tmp_path):
    firmware = generate(controller, load_target("rcx-lejos").model_copy(update={"memory": None}))
    estimate = build(firmware, tmp_path / "emulated", emulated=True).flash_bytes
    assert estimate == pytest.approx(build(firmware, tmp_path / "real").flash_bytes, rel=0.01)


def test_without_lejos_the_advice_is_brickos(monkeypatch):
    monkeypatch.delenv("LEJOS_HOME", raising=False)
    with pytest.raises(GapwalkError, match=r"own build fails on a current JDK.*rcx-brickos"):
        toolchain_of(load_target("rcx-lejos")).check_tools()
