"""Arrays in and out: dtypes, layouts, broadcasting, out= and NaN."""

import tracemalloc

import numpy as np
import pytest
import reference as ref
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import toonshade as ts

FLOATS = ["f2", "f4", "f8", "g"]
SIGNED = [*FLOATS, "i1", "i2", "i4", "i8", "?"]
LIGHT = (0.6, 0.8, 0.5)

seeds = st.integers(0, 2**32)
sides = st.sampled_from([0, 1, 2, 3, 5, 17, 40, 300])
shapes = st.lists(sides, max_size=3).map(tuple).filter(lambda shape: np.prod(shape) < 20_000)


def noise(seed, shape):
    return np.random.default_rng(seed).normal(0, 20, shape).astype(np.float32)


@st.composite
def layouts(draw, shape, dtypes):
    """A writable array of this shape with any byte order, alignment, axis order and strides."""
    dtype = np.dtype(draw(st.sampled_from(dtypes))).newbyteorder(draw(st.sampled_from("==S")))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in shape]
    padded = [n * abs(step) + draw(st.integers(0, 1)) for n, step in zip(shape, steps, strict=True)]
    order = draw(st.just(range(len(shape))) | st.permutations(range(len(shape))))
    offset = draw(st.sampled_from([0, 0, 1, 4]))
    memory = np.zeros(offset + int(np.prod(padded)) * dtype.itemsize, np.uint8)
    stored = memory[offset:].view(dtype).reshape([padded[axis] for axis in order])
    spaced = stored.transpose(np.argsort(order))[(*[slice(None, None, s) for s in steps], ...)]
    return spaced[(*map(slice, shape), ...)]


@given(st.data(), shapes, seeds)
def test_any_layout_gives_the_bytes_of_packed_float32(data, shape, seed):
    normal, gloss = data.draw(layouts((*shape, 3), SIGNED)), data.draw(layouts(shape, SIGNED))
    normal[...], gloss[...] = noise(seed, normal.shape), abs(noise(seed, shape))
    actual = ts.blinn_phong(normal, LIGHT, (0, 0, 1), gloss)
    packed = [np.array(each, np.float32, order="C") for each in (normal, gloss)]
    assert (actual.shape, actual.dtype) == (shape, np.float32)
    assert actual.tobytes() == ts.blinn_phong(packed[0], LIGHT, (0, 0, 1), packed[1]).tobytes()
    ref.assert_close(actual, ref.blinn_phong(normal, LIGHT, (0, 0, 1), gloss), 1e-4)


@given(st.data(), shapes, seeds)
def test_unsigned_pixels_in_any_layout_are_srgb_and_masks_are_not(data, shape, seed):
    pixels = data.draw(layouts((*shape, 3), ["u1", "u2"]))
    top = np.iinfo(pixels.dtype).max
    pixels[...] = np.random.default_rng(seed).integers(0, top + 1, pixels.shape)
    decoded = ref.srgb_to_linear(pixels / top)
    ref.assert_close(ts.Unlit().shade((0, 0, 1), albedo=pixels), decoded, 1e-6)
    ref.assert_close(ts.saturate(pixels), pixels / top, 1e-7)


@given(st.data(), shapes, seeds)
def test_out_takes_any_float_array_and_nothing_beside_it_changes(data, shape, seed):
    normal = noise(seed, (*shape, 3))
    function = data.draw(st.sampled_from([ts.normalize, ts.length]))
    expected = function(normal)
    out = data.draw(layouts(expected.shape, FLOATS))
    assert function(normal, out=out) is out
    np.testing.assert_array_equal(out, expected.astype(out.dtype))
    out.view(f"V{out.itemsize}")[...] = bytes(out.itemsize)
    assert not out.base.any()


@given(hnp.mutually_broadcastable_shapes(num_shapes=3, min_side=0, max_side=5, max_dims=4), seeds)
def test_leading_axes_broadcast_and_helpers_broadcast_as_numpy_does(shapes, seed):
    vectors = [noise(seed + k, (*shape, 3)) for k, shape in enumerate(shapes.input_shapes)]
    ref.assert_close(ts.ndoth(*vectors), ref.ndoth(*vectors), 1e-4)
    scalars = [each[..., 0] / 20 for each in vectors]
    ref.assert_close(ts.lerp(*scalars), ref.lerp(*scalars), 1e-5)
    assert np.shape(ts.smoothstep(*scalars)) == shapes.result_shape


@given(st.data(), st.sampled_from([1, 7, 300, 40_000]), st.sampled_from(["f4", "f8"]))
def test_out_may_overlap_an_input(data, count, dtype):
    memory = noise(count, 7 * count + 8).astype(dtype)

    def view(width):
        start, step = data.draw(st.integers(0, 4)), data.draw(st.sampled_from([1, 1, 2]))
        part = memory[start::step][: count * width]
        part = part.reshape(count, width) if data.draw(st.booleans()) else part.reshape(width, -1).T
        return part[:: data.draw(st.sampled_from([1, -1]))]

    normal, light, out, scalar_out = view(3), view(3)[0], view(3), view(1)[:, 0]
    expected = ts.cross(normal.copy(), light.copy())
    np.testing.assert_array_equal(ts.cross(normal, light, out=out), expected)
    expected = ts.ndotl(normal.copy(), light.copy())
    np.testing.assert_array_equal(ts.ndotl(normal, light, out=scalar_out), expected)


@given(
    st.sampled_from([ts.Toon, ts.Phong, ts.Cel, ts.Standard, ts.Laser, ts.RampToon, ts.Matcap]),
    st.sampled_from(["normal", "view", "light", "albedo", "shadow"]),
    st.sampled_from([np.nan, np.inf, -np.inf, 1e-42, 3e38]),
    seeds,
)
def test_nan_and_infinity_never_change_another_pixel(look, field, marker, seed):
    inputs = {name: noise(seed + k, (300, 3)) for k, name in enumerate(["normal", "view", "light"])}
    inputs.update(albedo=np.full((300, 3), 0.5), shadow=np.full(300, 0.75))
    inputs["normal"] = ts.normalize(inputs["normal"] + np.float32([0, 0, 60]))
    clean = look().shade(**inputs)
    marked = np.random.default_rng(seed).random(300) < 0.1
    inputs[field][marked] = marker
    assert look().shade(**inputs)[~marked].tobytes() == clean[~marked].tobytes()


@pytest.mark.parametrize("shape", [(4, 4), (3, 5), (5, 3), (1, 4), (4, 1), (1, 1), (6,)])
def test_a_mask_with_a_last_axis_of_one_stays_a_mask(shape):
    normal, mask = noise(0, (*shape, 3)), abs(noise(1, shape)) / 80
    for function in [
        lambda mask: ts.Cel().shade(normal, shadow=mask),
        lambda mask: ts.fresnel(normal, LIGHT, mask),
        lambda mask: ts.fresnel(normal, LIGHT, mask, mask),
    ]:
        np.testing.assert_array_equal(function(mask[..., None]), function(mask), strict=True)


def test_keepdims_makes_a_column_to_multiply_with_a_colour():
    normal = noise(0, (4, 4, 3))
    column = ts.ndotl(normal, LIGHT, keepdims=True)
    np.testing.assert_array_equal(column, ts.ndotl(normal, LIGHT)[..., None], strict=True)
    assert ts.ndotl(normal, LIGHT, keepdims=True, out=column) is column
    assert ts.ndotl(normal[0, 0], LIGHT, keepdims=True).shape == (1,)
    assert ts.lerp("red", "blue", column).shape == (4, 4, 3)


def test_lists_and_tuples_are_arrays():
    assert ts.ndotl([[0, 0, 2], (0, -3.0, 0)], [0, 1, 0]).tolist() == [0, -1]
    assert ts.ndotl((0, 0, np.float32(2)), (False, False, True)) == 1


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "i2"])
def test_nothing_is_copied_whole(dtype):
    normal = np.ones((500, 1000, 4), dtype)[:, ::-1, :3]
    albedo, out = np.ones((500, 1000, 3), np.uint8), np.empty((500, 1000, 3))
    look = ts.Toon()
    look.shade(normal[:1], albedo=albedo[:1])
    tracemalloc.start()
    look.shade(normal, albedo=albedo, out=out)
    ts.normalize(out, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


NORMALS = np.ones((6, 5, 3), np.float32)


@pytest.mark.parametrize(
    ("normal", "error", "message"),
    [
        (np.ones((6, 2)), ValueError, r"normal must have shape \(\.\.\., 3\).*\(6, 2\)"),
        (np.ones((6, 5, 4)), ValueError, r"normal .* \[\.\.\., :3\]"),
        (np.ones((3, 6, 5)), ValueError, "normal .* channels come first"),
        (1.0, ValueError, r"normal must have shape"),
        (np.ones((4, 5, 3)), ValueError, r"normal has shape \(4, 5, 3\), light .* \(6, 5, 3\)"),
        (NORMALS + 0j, TypeError, "normal must hold real numbers.*complex"),
        (NORMALS.astype(object), TypeError, "normal must hold real numbers.*object"),
        (NORMALS.astype(str), TypeError, "normal must hold real numbers"),
        (NORMALS.astype("m8[s]"), TypeError, "normal must hold real numbers"),
        (np.zeros(3, "f4,f4,f4"), TypeError, "normal must hold real numbers"),
        (NORMALS.astype(np.uint8), TypeError, "normal .* ts.decode_normals"),
        (NORMALS.astype(np.uint16), TypeError, "normal .* ts.decode_normals"),
        ([[1, 2, 3], [1, 2]], ValueError, "normal is not a rectangular array"),
        (None, TypeError, "normal must hold real numbers, not None"),
        ("up", TypeError, "normal must hold real numbers, not 'up'"),
    ],
)
def test_a_bad_array_is_named(normal, error, message):
    for _ in range(2):  # a term's first call takes another path
        with pytest.raises(error, match=message):
            ts.ndotl(normal, NORMALS)
        with pytest.raises(error, match=message):
            ts.Toon().shade(normal, light=NORMALS)
        ts.ndotl(NORMALS, LIGHT)


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros((5, 6)), ValueError, r"out must have shape \(6, 5\), but has shape \(5, 6\)"),
        (np.zeros((1, 6, 5)), ValueError, "out must have shape"),
        (np.zeros((6, 5), np.uint8), TypeError, "out must hold floats.*uint8"),
        (np.zeros((6, 5), complex), TypeError, "out must hold floats"),
        (np.broadcast_to(0.0, (6, 5)), ValueError, "out is read-only"),
        ([0.0] * 30, TypeError, "out must be a NumPy array"),
    ],
)
def test_a_bad_out_is_refused_and_left_alone(out, error, message):
    with pytest.raises(error, match=message):
        ts.ndotl(NORMALS, LIGHT, out=out)
    assert not np.any(out)


def test_the_most_axes_and_the_largest_results_do_not_crash():
    assert ts.saturate(np.ones((1,) * 64)).ndim == 64
    with pytest.raises(ValueError, match="dimensions"):
        ts.saturate(np.ones((1,) * 64), keepdims=True)
    long = np.broadcast_to(1.0, (2**40,))
    with pytest.raises(ValueError, match="too large"):
        ts.step(long, long[:, None])
