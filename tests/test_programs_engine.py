"""The engine checks every program before it runs it."""

import contextlib
from array import array

import numpy as np
import pytest

from toonshade import _toonshade

CODES = {name: code for code, (name, _, _) in enumerate(_toonshade.OPS)}
ADD, PIECEWISE, SAMPLE = CODES["add"], CODES["piecewise"], CODES["sample"]
X = ("x", 1, _toonshade.NUMBER)
ROWS, TEXELS = np.zeros((18, 8), np.float32), np.zeros((22, 4), np.uint8)
RAMP, TEXTURE = (ROWS, 2, 8, False), (TEXELS, 4, 4, 3, 0, 0, False, False)


def shader(code=(ADD, 0, 1), outputs=(2,), constants=(2.0,), tables=(), parameters=(X,)):
    words = [array("i", code).tobytes(), array("i", outputs).tobytes()]
    return _toonshade.Shader(parameters, *words, array("f", constants).tobytes(), tables)


def test_a_sound_program_runs():
    assert shader(tables=(RAMP, TEXTURE)).run((1.5,), None, False, True) == 3.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"code": (len(CODES), 0, 1)}, "unknown op"),
        ({"code": (-1, 0, 1)}, "unknown op"),
        ({"code": (ADD, 0)}, "cut short"),
        ({"code": (ADD, 0, 2)}, "not yet computed"),
        ({"code": (ADD, -1, 0)}, "not yet computed"),
        ({"outputs": (3,)}, "never computed"),
        ({"outputs": (-1,)}, "never computed"),
        ({"outputs": (0,) * 1000}, "too many outputs"),
        ({"code": (ADD, 0, 1) * 300_000}, "too many values"),
        ({"code": (PIECEWISE, 0, 0)}, "without its table"),
        ({"code": (PIECEWISE, 0, 0), "tables": (TEXTURE,)}, "without its table"),
        ({"code": (SAMPLE, 0, *[0] * 6), "tables": (RAMP,)}, "without its table"),
        ({"parameters": (X,) * 1000}, "too many arguments"),
        ({"parameters": (("x", 5, 0),)}, "no known kind"),
        ({"parameters": (("x", 1, 99),)}, "no known kind"),
        ({"parameters": ("x",)}, "not a tuple"),
        ({"tables": (None,)}, "not a tuple"),
        ({"tables": ((ROWS, 9, 8, False),)}, "wrong size"),
        ({"tables": ((ROWS, 0, 8, False),)}, "wrong size"),
        ({"tables": ((ROWS, 2, 9, False),)}, "wrong type, layout or size"),
        ({"tables": ((ROWS.T, 2, 8, False),)}, "wrong type, layout or size"),
        ({"tables": ((TEXELS, 0, *TEXTURE[2:]),)}, "wrong size"),
        ({"tables": ((TEXELS, 4, 4, 99, *TEXTURE[4:]),)}, "wrong size"),
        ({"tables": ((TEXELS[:-1], *TEXTURE[1:]),)}, "wrong type, layout or size"),
        ({"tables": ((TEXELS.astype(int), *TEXTURE[1:]),)}, "wrong type, layout or size"),
    ],
)
def test_an_invalid_program_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        shader(**changes)


@pytest.mark.parametrize("arguments", [(), (1.0, 2.0), [1.0]])
def test_the_wrong_arguments_are_refused(arguments):
    with pytest.raises(TypeError, match="do not fit"):
        shader().run(arguments, None, False, True)


@pytest.mark.parametrize("outputs", [(), (0,) * 5])
def test_a_result_must_have_one_to_four_components(outputs):
    with pytest.raises(TypeError, match="do not fit"):
        shader(outputs=outputs).run((1.0,), None, False, True)


def test_random_programs_over_random_tables_run_or_are_refused():
    rng, ran = np.random.default_rng(0), 0
    for _ in range(600):
        noise = rng.integers(0, 2**32, 18 * 16 + 300, np.uint32).view(np.float32)
        tables = (noise[: 18 * 16], int(rng.integers(1, 17)), 16, True), TEXTURE
        code, count = [], 2
        for op in rng.integers(0, len(CODES), 8):
            _, arguments, results = _toonshade.OPS[op]
            table = {PIECEWISE: [0], SAMPLE: [1]}.get(op, [])
            code += [op, *table, *rng.integers(0, count, arguments)]
            count += results
        code[rng.integers(len(code))] = rng.integers(-1, 12)
        with contextlib.suppress(ValueError):
            program = shader(code, rng.integers(0, count, 3), tables=tables)
            ran += program.run((noise[-300:],), None, False, True).shape == (300, 3)
    assert 100 < ran < 500
