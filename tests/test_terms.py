import json

import numpy as np
import pytest
import reference as ref

import toonshade as ts

RNG = np.random.default_rng(2)
COUNT = 4000
N, L, V = (RNG.normal(size=(3, COUNT, 3)) * RNG.uniform(0.1, 10, (3, COUNT, 1))).astype("f4")
A, B, C = RNG.random((3, COUNT), np.float32)
RGB = RNG.random((COUNT, 3), np.float32)

TERMS = {
    "ndotl": ((N, L), 1e-5),
    "ndotv": ((N, V), 1e-5),
    "ndoth": ((N, L, V), 1e-5),
    "rdotv": ((N, L, V), 1e-5),
    "half_vector": ((L, V), 1e-5),
    "phong": ((N, L, V, 100 * A), 1e-4),
    "blinn_phong": ((N, L, V, 100 * A), 1e-4),
    "toon_specular": ((N, L, V, 10 * A, np.minimum(2 * B, 1)), 1e-3),
    "rim": ((N, L, V, A, B, 0.01 + C / 10), 1e-3),
    "fresnel": ((N, V, A, 1 + 7 * B), 1e-5),
    "f0_from_ior": ((1 + A, 1 + B), 1e-5),
    "laser": ((N, V, 1 + 3 * A, 2 * B - 1, 2 * C, B, A), 1e-5),
    "cel": ((2 * A - 1, B - 0.5, C), 0),
    "bands": ((1.2 * A - 0.1, np.ceil(6 * B)), 1e-6),
    "standard": ((N, L, V, RGB, A, B, RGB[::-1], 0.25), 1e-3),
    "hsv_to_rgb": ((np.stack([8 * A - 4, B, 2 * C], -1),), 1e-5),
    "rgb_to_hsv": ((2 * RGB,), 1e-5),
    "srgb_to_linear": ((1.5 * A,), 1e-6),
    "linear_to_srgb": ((1.5 * A,), 1e-6),
    "dot": ((N / 10, L / 10), 1e-5),
    "cross": ((N / 10, L / 10), 1e-5),
    "length": ((N,), 1e-6),
    "normalize": ((N,), 1e-6),
    "reflect": ((L, N), 1e-5),
    "saturate": ((N,), 0),
    "step": ((A, B), 0),
    "smoothstep": ((A, B, C), 1e-5),
    "lerp": ((A, B, 3 * C - 1), 1e-6),
    "frac": ((N,), 1e-7),
}


@pytest.mark.parametrize("name", TERMS)
def test_term_matches_the_reference(name):
    args, tolerance = TERMS[name]
    term = getattr(ts, name)
    result = term(*args)
    assert result.dtype == np.float32
    ref.assert_close(result, getattr(ref, name)(*args), tolerance)
    np.testing.assert_array_equal(term(*args, out=np.empty(result.shape)), result)


def test_terms_match_the_check_values(shared):
    values = json.loads((shared / "check_values.json").read_text())
    for case in values["terms"]:
        names = {"ndotl": ["light"], "ndotv": ["view"], "fresnel": ["view"], "laser": ["view"]}
        wanted = ["normal", *names.get(case["name"], ["light", "view"])]
        inputs = {name: values["inputs"][name] for name in wanted} | case["args"]
        ref.assert_close(getattr(ts, case["name"])(**inputs), case["result"], 1e-5)
        ref.assert_close(getattr(ref, case["name"])(**inputs), case["result"], 1e-6)


def test_defaults():
    ref.assert_close(ts.fresnel(N, V), ref.fresnel(N, V, 0, 5), 1e-5)
    ref.assert_close(ts.rim(N, L, V, 0.5, 0.1), ref.rim(N, L, V, 0.5, 0.1, 0.01), 1e-3)
    ref.assert_close(ts.toon_specular(N, L, V, 4), ref.toon_specular(N, L, V, 4, 1), 1e-3)
    assert ts.cel([-0.1, 0, 0.1]).tolist() == [0.5, 0.5, 1]
    assert ts.f0_from_ior(1.5, 1) == pytest.approx(0.04)


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
@pytest.mark.parametrize("smoothness", [0, 0.5, 0.9, 0.97, 1])
def test_standard_holds_its_accuracy_inside_a_tight_highlight(color_space, smoothness):
    normal = (ref.half_vector(L, V) + N * A[:, None] / 1000).astype("f4")
    args = normal, L, V, RGB, B, smoothness, 1.0, 0.2
    expected = ref.standard(*args, color_space)
    ref.assert_close(ts.standard(*args, color_space=color_space), expected, 1e-3)


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("f4", 1e-41), ("f4", 1e-30), ("f4", 1e25), ("f4", 2e37), ("f8", 1e-310), ("f8", 1e307)],
)
def test_directions_may_have_any_finite_length(dtype, scale):
    vectors = np.tile(np.array([[3, 4, 12], [0, 0, 0], [0, -1, 0]]) * scale, (30, 1)).astype(dtype)
    expected = ref.normalize(ref.floats(vectors) / scale)
    ref.assert_close(ts.normalize(vectors), expected, 1e-6)
    ref.assert_close(ts.ndotl((0, 1, 0), tuple(vectors[0].tolist())), expected[0, 1], 1e-6)
    ref.assert_close(ts.Phong().shade(vectors), ts.Phong().shade(expected), 1e-5)


def test_cosines_stay_within_one():
    for cosine in ts.ndotl(N, N), ts.ndotv(N, -N), ts.ndoth(N, N, N), ts.rdotv(N, N, N):
        assert 1 - 1e-6 < abs(cosine).min() <= abs(cosine).max() <= 1


def test_what_gives_black_pixels_elsewhere():
    z, zero = (0, 0, 1), (0, 0, 0)
    assert (ts.fresnel(N, N, 0, 0) == 1).all()  # pow(0, 0)
    assert (ts.fresnel(N, N, 0, 2.5) < 1e-6).all()  # N.V rounded past 1
    assert (ts.phong(N, L, V, 0) == 1).all()
    assert (ts.blinn_phong(N, -N, -N, 0) == 1).all()
    assert np.isfinite(ts.laser(N, N, 0, 0.1, 2, 1, 1)).all()
    assert not ts.rim(N, -N, V, 0.5, 0.1).any()  # N.L < 0 under a fractional power
    assert not ts.half_vector(L, -L).any()
    assert not ts.half_vector(L, -3 * L).any()
    assert not ts.ndoth(N, L, -L).any()
    assert (ts.ndotl(zero, z), ts.fresnel(zero, z), ts.rdotv(zero, z, z)) == (0, 1, -1)


def test_equal_edges_make_a_step():
    x = np.float32([-1e30, np.nextafter(np.float32(0.5), 0), 0.5, 0.6, 1e30])
    assert ts.smoothstep(0.5, 0.5, x).tolist() == ts.step(0.5, x).tolist() == [0, 0, 1, 1, 1]
    assert set(ts.rim(N, L, V, 0.5, 0.1, softness=0).tolist()) == {0, 1}


def test_bands():
    x = np.linspace(0, 1, 1201)
    assert ts.bands([0, 0.24, 0.25, 0.74, 0.75, 1], 4) * 3 == pytest.approx([0, 0, 1, 2, 3, 3])
    soft, hard = ts.bands(x, 4, softness=0.2), ts.bands(x, 4)
    near_an_edge = abs(x[:, None] - [0.25, 0.5, 0.75]).min(axis=1) < 0.0251
    np.testing.assert_array_equal(soft[~near_an_edge], hard[~near_an_edge])
    assert 0 <= np.diff(soft).min() <= np.diff(soft).max() < 0.01
    assert soft[600] == pytest.approx(0.5)


def test_hsv_round_trip_and_greys():
    ref.assert_close(ts.hsv_to_rgb(ts.rgb_to_hsv(RGB)), RGB, 1e-5)
    assert ts.rgb_to_hsv([(0.0, 0, 0), (0.5, 0.5, 0.5)]).tolist() == [[0, 0, 0], [0, 0, 0.5]]
    assert 0 <= ts.rgb_to_hsv((1, 0, 1e-9))[0] < 1


def test_vectors_from_arrays():
    np.testing.assert_array_equal(ts.vec2(A, B), np.stack([A, B], -1))
    assert ts.vec3(np.uint8([255, 0])).tolist() == [[1, 1, 1], [0, 0, 0]]
    assert ts.vec4(1, [2, 3], 4, 5).tolist() == [[1, 2, 4, 5], [1, 3, 4, 5]]


@pytest.mark.parametrize(("dtype", "top"), [("u1", 255), ("u2", 65535), ("f4", 1)])
def test_decode_normals(dtype, top):
    unit = ref.normalize(N)
    pixels = np.insert((unit + 1) / 2 * top + 0.5 * (top > 1), 3, top, axis=1).astype(dtype)
    ref.assert_close(ts.decode_normals(pixels), unit, 2 / top if top > 1 else 1e-6)
    flipped = ts.decode_normals(pixels[:, :3], green="down")
    np.testing.assert_array_equal(flipped, ts.decode_normals(pixels) * [1, -1, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ts.ndotl(N), "ndotl.. needs 'light'"),
        (lambda: ts.ndotl(N, L, V), r"takes \(normal, light\), not 3"),
        (lambda: ts.ndotl(N, L, normal=N), "two values for 'normal'"),
        (lambda: ts.ndotl(N, L, keepdim=True), "Did you mean 'keepdims'"),
        (lambda: ts.rim(N, L, V, amount=0.5, treshold=0.1), "Did you mean 'threshold'"),
        (lambda: ts.decode_normals(np.int64([128, 128, 255])), "uint8, uint16 or floats"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises(TypeError, match=message):
        call()
