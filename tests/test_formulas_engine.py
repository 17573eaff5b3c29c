"""Random formulas, traced and compiled, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_formulas import OPERATIONS, RandomFormula, random_surface

import toonshade as ts

seeds = st.integers(0, 2**32)


def test_random_formulas_match_numpy():
    formulas = [RandomFormula(seed, steps=4 + seed % 16) for seed in range(150)]
    inputs = random_surface(0, 100)
    checked = [f.check(f.material.shade(**inputs), inputs, tolerance=1e-4) for f in formulas]
    assert np.mean(checked) > 0.9
    assert {op.text for f in formulas for op in f.operations} == {op.text for op in OPERATIONS}


@given(seeds, st.sets(st.sampled_from(list(random_surface(0, 1)))))
def test_a_uniform_input_gives_the_bytes_of_a_buffer_full_of_it(seed, uniform):
    material, inputs = RandomFormula(seed).material, random_surface(seed, 37)
    single = {name: inputs[name][0] for name in uniform}
    repeated = {name: np.repeat(inputs[name][:1], 37, axis=0) for name in uniform}
    expected = material.shade(**{**inputs, **repeated})
    actual = np.broadcast_to(material.shade(**{**inputs, **single}), expected.shape)
    assert actual.tobytes() == expected.tobytes()


def test_long_formulas_give_the_same_bytes_everywhere(everywhere):
    inputs = random_surface(1, 9001)
    materials = [RandomFormula(seed, steps=60).material for seed in range(6)]
    assert np.isfinite(everywhere(lambda: np.array([m.shade(**inputs) for m in materials]))).all()


@pytest.mark.parametrize(
    "through",
    [lambda x, one: np.maximum(x, -1), lambda x, one: ts.saturate(x), lambda x, one: x * one],
)
def test_a_denormal_is_zero_once_an_op_has_touched_it(through, everywhere):
    def direction(s):
        return ts.normalize(through(s.position, s.shadow))

    shade, tiny = ts.material(direction)().shade, np.full((40_000, 3), 1e-42, np.float32)
    assert not everywhere(lambda: shade((0, 0, 1), position=tiny)).any()
    assert not shade((0, 0, 1), position=tiny[:9], shadow=np.ones(9)).any()
    assert np.allclose(ts.normalize(tiny), 3**-0.5)
