"""The pytest plugin: the `toon_golden` fixture and --toon-update.

pytest loads this in every project, so it lies outside the package and imports neither toonshade nor
NumPy until a test asks for the fixture.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from toonshade.testing.golden import Golden, Record

_GOLDEN: pytest.StashKey[Golden] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("toonshade", "golden images")
    group.addoption(
        "--toon-update", action="store_true", help="write missing and different baselines"
    )
    group.addoption(
        "--toon-report",
        metavar="DIR",
        help="where failures leave their pictures (default: toon-report in the root folder)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Run(config), "toonshade-run")


def _baselines_of(module: Path) -> Path:
    return module.parent / "baseline" / module.stem


def _report_folder(config: pytest.Config) -> Path:
    given: str | None = config.getoption("toon_report")
    return config.invocation_params.dir / given if given else config.rootpath / "toon-report"


@pytest.fixture
def toon_golden(request: pytest.FixtureRequest) -> Golden:
    """toon_golden(image, name=None, tolerance=1, max_pixels=0) compares a picture with its PNG in
    baseline/<module>/ beside the test."""
    from toonshade.testing.golden import Golden

    item, config = request.node, request.config
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    function, bracket, variant = item.name.partition("[")
    golden = item.stash[_GOLDEN] = Golden(
        item.nodeid,
        ".".join([*classes, function]),
        bracket + variant,
        _baselines_of(item.path),
        _report_folder(config),
        config.getoption("toon_update"),
    )
    return golden


def _uses_golden(item: pytest.Item) -> bool:
    return "toon_golden" in getattr(item, "fixturenames", ())


class _Run:
    """Gathers what the tests compared. It all travels on their reports, since under pytest-xdist
    the process that sums up neither collects nor runs them."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.collected: Counter[Path] = Counter()  # golden tests by module, deselected ones too
        self.wanted: dict[str, int] = {}
        self.passed: dict[str, set[str]] = {}
        self.records: list[Record] = []
        self.lines: list[str] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected[item.path] += _uses_golden(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if golden := item.stash.get(_GOLDEN, None):
            report.toon_records = golden.records if report.when == "teardown" else []
        if report.when == "call" and report.passed:
            report.toon_module = str(item.path), self.collected[item.path], _uses_golden(item)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.records += getattr(report, "toon_records", [])
        if hasattr(report, "toon_module"):
            module, self.wanted[module], is_golden = report.toon_module
            if is_golden:
                self.passed.setdefault(module, set()).add(report.nodeid)

    def _finished_folders(self) -> list[Path]:
        """Those of the modules whose golden tests have all passed. --lf and a test named on the
        command line keep the others from being collected, so then nothing is known."""
        if self.config.getoption("lf", False) or any("::" in arg for arg in self.config.args):
            return []
        done = [m for m, count in self.wanted.items() if len(self.passed.get(m, ())) == count]
        return [_baselines_of(Path(module)) for module in done]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.records or hasattr(self.config, "workerinput"):
            return
        from toonshade.testing import report

        updated = sorted({record["baseline"] for record in self.records if record["updated"]})
        self.lines = [f"updated: {path}" for path in updated]
        unused = report.unused(self.records, self._finished_folders())
        self.lines += [f"unused baseline: {path}" for path in unused]
        for clash in report.clashes(self.records):
            self.lines.append(f"ERROR: {clash}. Give each its own name.")
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        if page := report.write_page(_report_folder(self.config), self.records):
            self.lines.append(f"report: {page}")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.lines:
            terminalreporter.section("golden images")
        for line in self.lines:
            terminalreporter.line(line)
