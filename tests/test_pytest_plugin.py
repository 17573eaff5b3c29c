"""The toon_golden fixture, driven through real pytest runs."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import pytest_toonshade
import toonshade as ts

pytest_plugins = ["pytester"]

PICTURE = """
import numpy as np, pytest

def picture(value=100, line=None, alpha=255, size=16):
    pixels = np.full((size, size, 4), value, np.uint8)
    pixels[..., 3] = alpha
    if line is not None:
        pixels[5, :, 0] = line
    return pixels
"""


@pytest.fixture
def suite(pytester, monkeypatch):
    """suite(source, *options) writes test_art.py and runs pytest with no other plugin."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    homes = {
        str(Path(pytest_toonshade.__file__).parent),
        *os.getenv("PYTHONPATH", "").split(os.pathsep),
    }
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, homes)))
    ts.Image(np.zeros((1, 1))).save(pytester.path / "first.png")  # pytester unloads later imports
    assert ts.testing.assert_images_close

    def run(source, *options, process=False):
        if source is not None:
            (pytester.path / "test_art.py").write_text(PICTURE + source, encoding="utf-8")
        runner = pytester.runpytest_subprocess if process else pytester.runpytest_inprocess
        monkeypatch.setattr("sys.dont_write_bytecode", True)
        monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        return runner("-p", "pytest_toonshade", *options)

    run.baselines = pytester.path / "baseline" / "test_art"
    run.report = pytester.path / "toon-report"
    return run


def one(call):
    return f"def test_one(toon_golden):\n    toon_golden({call})\n"


def names(folder):
    return sorted(path.name for path in folder.glob("*.png"))


def unused(result):
    return [Path(line).name for line in result.outlines if line.startswith("unused baseline: ")]


def test_a_missing_baseline_fails_and_only_update_writes_it(suite):
    result = suite(one("picture()"))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*test_one.png: the baseline is missing*", "*--toon-update*"])
    assert not suite.baselines.parent.exists()
    assert [name.split(".")[2] for name in names(suite.report)] == ["actual"]

    suite(None, "--toon-update").stdout.fnmatch_lines(["updated: *test_one.png", "*1 passed*"])
    assert names(suite.baselines) == ["test_one.png"]
    suite(None).assert_outcomes(passed=1)
    assert [path.name for path in suite.report.iterdir()] == [".gitignore"]


@pytest.mark.parametrize(
    ("call", "passes"),
    [
        ("picture(101)", True),
        ("picture(102)", False),
        ("picture(101), tolerance=0", False),
        ("picture(110), tolerance=10", True),
        ("picture(alpha=250)", False),
        ("picture(line=0), max_pixels=15", False),
        ("picture(line=0), max_pixels=16", True),
        ("picture(size=17), max_pixels=1000", False),
    ],
)
def test_limits(suite, call, passes):
    suite(one("picture()"), "--toon-update")
    before = (suite.baselines / "test_one.png").read_bytes()
    suite(one(call)).assert_outcomes(passed=passes, failed=not passes)
    assert (suite.baselines / "test_one.png").read_bytes() == before


def test_a_failure_leaves_three_pictures_and_a_page(suite):
    suite(one("picture()"), "--toon-update")
    suite(one("picture(line=0)")).stdout.fnmatch_lines(["*16 of 256 pixels*row 5*", "report: *"])
    page = (suite.report / "toon-report.html").read_text(encoding="utf-8")
    shown = {role: unquote(name) for name, role in re.findall(r'src="(.*?)" alt="(.*?)"', page)}
    pixels = {role: np.asarray(ts.Image.load(suite.report / name)) for role, name in shown.items()}
    assert (pixels["actual"][5, 0, 0], pixels["expected"][5, 0, 0]) == (0, 100)
    marked = (pixels["difference"] == (255, 0, 255, 255)).all(axis=-1)
    assert marked[5].all()
    assert marked.sum() == 16


def test_update_replaces_what_differs_and_leaves_what_passes(suite):
    suite(one("picture()"), "--toon-update")
    for value, kept in [(101, 100), (150, 150)]:
        suite(one(f"picture({value})"), "--toon-update").assert_outcomes(passed=1)
        assert np.asarray(ts.Image.load(suite.baselines / "test_one.png"))[0, 0, 0] == kept


def test_a_broken_baseline_fails_with_its_cause(suite):
    suite.baselines.mkdir(parents=True)
    (suite.baselines / "test_one.png").write_text("version https://git-lfs.github.com/spec/v1\n")
    suite(one("picture()")).stdout.fnmatch_lines(["*Git LFS pointer*", "*1 failed*"])
    suite(None, "--toon-update").assert_outcomes(passed=1)


def test_each_picture_gets_a_file_of_its_own(suite):
    source = """
@pytest.mark.parametrize("v", [10, 20])
def test_many(toon_golden, v):
    toon_golden(picture(v))
    toon_golden(picture(v + 100))
    toon_golden(picture(v + 200), "side")

class TestA:
    def test_same(self, toon_golden): toon_golden(picture(1))

class TestB:
    def test_same(self, toon_golden): toon_golden(picture(50), name="front.png")
"""
    suite(source, "--toon-update")
    assert names(suite.baselines) == [
        *("TestA.test_same.png", "front.png", "side[10].png", "side[20].png"),
        *("test_many-2[10].png", "test_many-2[20].png", "test_many[10].png", "test_many[20].png"),
    ]
    suite(None).assert_outcomes(passed=4)


def test_odd_ids_stay_in_the_folder_and_stay_text(suite):
    source = """
IDS = ["../../up", "a/b", "a:b", "<script>alert(1)</script>", "x" * 300, "x" * 301, "\u732b"]

@pytest.mark.parametrize("v", range(7), ids=IDS)
def test_odd(toon_golden, v):
    toon_golden(picture(30 * v))
"""
    suite(source).assert_outcomes(failed=7)
    page = (suite.report / "toon-report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    suite(None, "--toon-update")
    assert len(names(suite.baselines)) == 7
    suite(None).assert_outcomes(passed=7)


def test_update_refuses_two_pictures_under_one_name(suite):
    two_tests = """
def test_a(toon_golden): toon_golden(picture(0), "same")
def test_b(toon_golden): toon_golden(picture(99), "same")
"""
    result = suite(two_tests, "--toon-update")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["ERROR: *same.png gets different pictures from *test_a*test_b*"])
    twice = one('picture(0), "x"') + '    toon_golden(picture(99), "x")\n'
    suite(twice, "--toon-update").assert_outcomes(failed=1)


TWO = "def test_a(toon_golden): toon_golden(picture())\n" + one("picture()")


def test_unused_baselines_are_reported_and_kept(suite, pytester):
    pytester.makepyfile(test_gone=PICTURE + one('picture(), "orphan"'))
    pytester.makepyfile(test_plain=PICTURE + one('picture(), "dropped"'))
    assert unused(suite(TWO, "--toon-update")) == []
    (pytester.path / "test_gone.py").unlink()
    pytester.makepyfile(test_plain="def test_nothing_golden(): pass")
    result = suite(one("picture()"), "--toon-update")
    assert unused(result) == ["test_a.png", "orphan.png", "dropped.png"]
    assert result.ret == pytest.ExitCode.OK
    assert names(suite.baselines) == ["test_a.png", "test_one.png"]


def test_a_test_that_did_not_run_keeps_its_baseline_in_use(suite):
    suite(TWO, "--toon-update")
    assert unused(suite(None, "-k", "test_one")) == []
    assert unused(suite(None, "test_art.py::test_one")) == []
    assert unused(suite("@pytest.mark.skip\n" + TWO)) == []
    assert unused(suite(TWO.replace("): toon_golden(", "): 1 / 0; toon_golden("))) == []
    assert unused(suite(TWO, "--lf")) == []


def test_a_chosen_report_folder_keeps_its_other_files(suite, pytester):
    folder = pytester.mkdir("site")
    (folder / "mine.actual.png").write_text("mine")
    suite(one("picture()"), "--toon-report", "site").assert_outcomes(failed=1)
    assert (folder / "toon-report.html").exists()
    suite(None, "--toon-report", "site", "--toon-update")
    assert [path.name for path in folder.iterdir()] == ["mine.actual.png"]


def test_xdist_gives_one_report_and_one_list_of_unused(suite):
    source = """
@pytest.mark.parametrize("v", range({count}))
def test_many(toon_golden, v): toon_golden(picture(v * 20 + {shift}))
"""
    workers = ("-p", "xdist.plugin", "-n", "2")
    suite(source.format(count=6, shift=0), "--toon-update")
    result = suite(source.format(count=6, shift=5), *workers, process=True)
    result.assert_outcomes(failed=6)
    assert (suite.report / "toon-report.html").read_text(encoding="utf-8").count("<img") == 18
    result = suite(source.format(count=5, shift=5), "--toon-update", *workers, process=True)
    assert sum(line.startswith("updated: ") for line in result.outlines) == 5
    assert unused(result) == ["test_many[5].png"]
    suite(None).assert_outcomes(passed=5)


def test_an_unrelated_run_imports_nothing_heavy_and_writes_nothing(suite, pytester):
    pytester.makeconftest("""
import sys

def pytest_unconfigure():
    print("loaded:", sorted({"numpy", "toonshade", "PIL", "pytest_toonshade"} & set(sys.modules)))
""")
    pytester.makepyfile(test_other="def test_other(): pass")
    result = suite(None, process=True)
    result.stdout.fnmatch_lines(["*1 passed*", "loaded: [[]'pytest_toonshade'[]]"])
    result.stdout.no_fnmatch_line("*golden*")
    assert not suite.report.exists()
