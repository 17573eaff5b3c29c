"""A pytest plugin that fails whatever would be skipped, since CI has every tool. The one exception
is the folder of real files, which is no part of the repository."""

import pytest

EXCUSED = "the folder of real files"


def refuse_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and EXCUSED not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return refuse_skip((yield))
