import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.experiments.schedule import Schedule

PARTS = st.lists(st.tuples(st.integers(1, 5), st.sampled_from(["sim", "robot", "physics"])), min_size=1, max_size=6)


def text_of(parts):
    return ",".join(f"{count}{world}" for count, world in parts)


def numbered(epochs):
    return [(number, world) for world, generations in epochs for number in generations]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("55sim,5robot", "55sim,5robot"),
        (" 55 SIM ; 5 Robot ", "55sim,5robot"),
        ("2x(10sim,5robot)", "10sim,5robot,10sim,5robot"),
        ("2*(1sim,1closed_loop)", "1sim,1closed_loop,1sim,1closed_loop"),
        ("3 \u00d7 (2sim)", "6sim"),
        ("1sim,2x(2x(3sim),1robot),4robot", "7sim,1robot,6sim,5robot"),
        ("2x(1sim,1robot),2x(1physics)", "1sim,1robot,1sim,1robot,2physics"),
        ("10000000sim", "10000000sim"),
    ],
)
def test_repeats_are_unrolled_and_neighbours_in_one_world_are_joined(text, plain):
    assert str(Schedule.parse(text)) == plain


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *[(text, "no count followed by a world") for text in ("", "sim", "5", "5sim,", "-1sim", "1.5sim", "2x()")],
        *[(text, "brackets do not match") for text in ("2x(1sim", "1sim)", ")1sim(")],
        *[(text, "each count must be") for text in ("0sim", "0x(1sim)", "10000001sim")],
        pytest.param("9" * 5000 + "sim", "each count must be", id="5000 digits"),
        ("10000000sim,1robot", "10,000,001 generations"),
        ("5001x(1sim,1robot)", "more epochs"),
        ("9999x(9999x(9999x(1sim)))", "more epochs"),
        ("1x(" * 11 + "1sim" + ")" * 11, "nested"),
    ],
)
def test_a_bad_schedule_is_refused_with_the_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        Schedule.parse(text)


@given(PARTS)
def test_a_schedule_agrees_with_the_list_of_its_generations_wherever_it_is_cut(parts):
    schedule, worlds = Schedule.parse(text_of(parts)), [world for count, world in parts for _ in range(count)]
    assert len(schedule) == len(worlds)
    assert schedule.count(lambda world: world == "robot") == worlds.count("robot")
    for done in range(len(worlds) + 3):
        assert numbered(schedule.remaining(done)) == list(enumerate(worlds))[done:]
        assert all(epoch.generations for epoch in schedule.remaining(done))
        assert schedule.simulated(done) == sum(world != "robot" for world in worlds[:done])


@given(PARTS, st.integers(1, 35))
def test_fitting_cuts_a_schedule_or_lengthens_its_last_epoch(parts, total):
    worlds = [world for count, world in parts for _ in range(count)]
    wanted = (worlds + worlds[-1:] * total)[:total]
    assert Schedule.parse(text_of(parts)).fitted(total) == Schedule.parse(text_of((1, world) for world in wanted))
