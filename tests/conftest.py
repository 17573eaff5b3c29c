from pathlib import Path

import pytest
from hypothesis import settings

import toonshade as ts
from toonshade import _toonshade

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """A folder of real files and check values that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of real files is not beside this checkout")
    return folder


@pytest.fixture
def everywhere():
    """Calls a function at every SIMD level and at several thread counts, asserts that it gives the
    same bytes each time, and returns its result."""
    level = ts.simd_level()

    def check(function):
        results = {}
        for name, threads in [
            *[(name, 2) for name in _toonshade.SIMD_LEVELS],
            (level, 1),
            (level, 5),
        ]:
            _toonshade.set_simd_level(name)
            ts.set_num_threads(threads)
            result = function()
            results[name, threads] = memoryview(result.__array__().copy()).tobytes()
        assert [key for key, value in results.items() if value != results[level, 1]] == []
        return result

    yield check
    _toonshade.set_simd_level(level)
    ts.set_num_threads(None)
