import re
from xml.etree import ElementTree

from tests.support import gapwalk_in_process as gapwalk


def test_a_walkers_report_is_self_contained_and_its_name_stays_text(tmp_path):
    (tmp_path / "e.toml").write_text(
        'format = 1\nname = "<b>x</b>"\nschedule = "20sim,1robot"\n'
        '[robot]\nkind = "walker"\nrobot_ticks = 10\n[trials]\nbest = 2\n'
    )
    gapwalk("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", "--target", "mega2560", "--port", "emulated")
    gapwalk("report", tmp_path / "run")
    page = (tmp_path / "run" / "report.html").read_text()
    assert "<b>" not in page
    assert "<h1>&lt;b&gt;x&lt;/b&gt;</h1>" in page
    assert "robot (emulated)" in page
    assert re.findall('<img alt="(.*?)" src="data:', page) == [
        "Fitness by generation",
        "The reality gap",
        "Legs",
        "Footfalls",
        "Path through the arena",
    ]
    assert "http" not in re.sub('"data:.*?"', "", page)
    animation = ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0])
    assert {len(each.get("values").split(";")) for each in animation.iter("animate")} == {300}


def test_a_report_never_replaces_another_kind_of_file(rover_run):
    assert ".html" in gapwalk("report", rover_run, "--out", rover_run / "best.json", expect=2).stderr
