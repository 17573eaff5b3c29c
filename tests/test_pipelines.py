"""Dask, threadpoolctl, and the protocols by which other libraries hand arrays over."""

import array
import ctypes
import os

import dask
import dask.array as da
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from processes import run_python

import toonshade as ts

RNG = np.random.default_rng(7)
NORMALS = RNG.normal(size=(20, 30, 3)).astype(np.float32)
LIGHT = (1, 1, 1)


def threads(count):
    return {**os.environ, "TOONSHADE_NUM_THREADS": count}


def never(*args, **kwargs):
    raise AssertionError("something was computed")


def lazily(function, *arrays, chunks=(7, 1, 2)):
    """Asserts that `function` stays lazy on Dask arrays, and gives what it does on NumPy's."""
    expected = function(*arrays)
    with dask.config.set(scheduler=never):
        result = function(*[da.from_array(x, chunks[: x.ndim]) for x in arrays])
    assert isinstance(result, da.Array)
    assert (result.shape, result.dtype) == (expected.shape, np.float32)
    computed = np.asarray(result.compute(scheduler="sync"))
    assert (computed.shape, computed.tobytes()) == (expected.shape, expected.tobytes())


TERMS = [name for name in ts.__all__ if hasattr(vars(ts).get(name), "formula")]


@pytest.mark.parametrize("name", TERMS)
def test_every_term_stays_lazy(name):
    term = getattr(ts, name)
    shapes = [(9, 4, width)[: 2 + (width > 1)] for _, width, _ in term.formula.arguments(False)]
    lazily(term, *[RNG.uniform(-0.2, 1, shape) for shape in shapes], chunks=(5, 3, 2))


@pytest.mark.parametrize(
    "function",
    [
        ts.normalize,
        ts.Toon(color="cornflowerblue").shade,
        lambda n: ts.Laser().shade(n, background="white", color_space="gamma"),
        lambda n: ts.Toon().shade(NORMALS, albedo=abs(n), light_color="orange"),
        lambda n: ts.Toon().shade(n, shadow=NORMALS[..., :1] > 0, albedo=1),
        lambda n: ts.Toon().shade(NORMALS[0], albedo=abs(n[..., :1]), shadow=n[:, :, 0] > 0),
        lambda n: ts.ndotl(n, LIGHT, keepdims=True),
        lambda n: ts.ndotl(NORMALS, n[0, 0]),
        lambda n: ts.ndotl(n[0, 0], LIGHT),
        lambda n: ts.fresnel(NORMALS, LIGHT, power=abs(n[0, 0, 0])),
        lambda n: ts.lerp("red", "blue", n[..., :1]),
        lambda n: ts.Ramp([(0, "navy"), (1, "gold")])(n[..., 0]),
        lambda n: ts.Texture(abs(NORMALS))(n[..., :2]),
        lambda n: ts.decode_normals((abs(n) * 60).astype(np.uint8)),
        lambda n: ts.vec3(n[..., 0], 0.5, NORMALS[0, :, 1]),
    ],
)
def test_materials_and_look_ups_stay_lazy(function):
    lazily(function, NORMALS, chunks=(7, 29, 2))


SHAPES = array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3)


@given(SHAPES, SHAPES, SHAPES, st.integers(1, 2))
def test_shapes_broadcast_as_they_do_in_memory(normal, view, power, chunk):
    arrays = [RNG.uniform(size=shape) for shape in ((*normal, 3), (*view, 3), power)]

    def function(normal, view, power):
        return ts.fresnel(normal, view, power=power)

    try:
        function(*arrays)
    except ValueError:
        with pytest.raises(ValueError, match="do not broadcast"):
            function(*map(da.from_array, arrays))
    else:
        lazily(function, *arrays, chunks=(chunk,) * 4)


def test_unknown_lengths():
    rows = NORMALS.reshape(-1, 3)
    lazy = da.from_array(rows, (100, 3))
    picked = ts.Toon().shade(lazy[lazy[:, 2] > 0])
    np.testing.assert_array_equal(picked.compute(), ts.Toon().shade(rows[rows[:, 2] > 0]))


def test_an_array_far_beyond_memory_costs_only_the_part_that_is_used():
    normals = da.ones((100_000, 100_000, 3), dtype=np.float32, chunks=(1000, 1000, 3))
    corner = ts.Toon().shade(normals)[:2, :2]
    np.testing.assert_array_equal(corner.compute(), ts.Toon().shade(np.ones((2, 2, 3))))


def test_materials_that_differ_share_no_task():
    normals = da.from_array(NORMALS)
    looks = [ts.Toon(color=color) for color in ("red", "blue")]
    looks += [ts.Matcap(texture=np.full((2, 2, 3), value)) for value in (0.25, 0.5)]
    for look, result in zip(looks, dask.compute(*[x.shade(normals) for x in looks]), strict=True):
        np.testing.assert_array_equal(result, look.shade(NORMALS))
    assert ts.Toon().shade(normals).name == ts.Toon().shade(normals).name


@pytest.mark.parametrize(
    ("normal", "error", "message"),
    [
        (da.ones((10**6, 10**6, 4), chunks=-1), ValueError, r"\(1000000, 1000000, 4\)"),
        (da.ones((5, 3)), ValueError, r"normal has shape \(5, 3\), light has shape \(20, 30, 3\)"),
        (da.ones(3, dtype=np.uint8), TypeError, "decode_normals"),
        (da.ones(3, dtype=complex), TypeError, "normal must hold real numbers"),
    ],
)
def test_mistakes_show_at_the_call(normal, error, message):
    with dask.config.set(scheduler=never), pytest.raises(error, match=message):
        ts.ndotl(normal, NORMALS)


def test_out_asks_for_the_result_now():
    normals, out = da.from_array(NORMALS, 8), np.empty((20, 30))
    assert ts.ndotl(normals, LIGHT, out=out) is out
    np.testing.assert_array_equal(out, ts.ndotl(NORMALS, LIGHT))
    with dask.config.set(scheduler=never), pytest.raises(TypeError, match="NumPy array"):
        ts.ndotl(normals, LIGHT, out=da.empty((20, 30)))


def test_a_cluster_of_processes_gives_the_local_bytes():
    """The look is defined in a __main__ that has no file, as in a notebook cell."""
    source = """
        import os
        import dask.array as da, distributed, numpy as np, toonshade as ts

        rng = np.random.default_rng(0)
        tint = ts.Ramp([(0, "navy"), (0.4, "teal"), (1, "gold")])

        @ts.material
        def cell_look(s, grain=ts.Texture(rng.random((5, 7, 3))), edge=ts.Range(0.1, -1, 1)):
            return tint(ts.ndotl(s.normal, s.light) - edge) * grain(s.normal.xy).rgb

        look, normals = cell_look(edge=0.2), rng.normal(size=(90, 70, 3))
        scene = ts.Scene()
        scene.add(ts.shapes.torus(), look)

        def everything(look, scene, ramp):
            picture = np.asarray(ts.render(scene, size=48))
            results = look.shade(normals), ramp(normals[..., 0]), picture
            return os.getpid(), [x.tobytes() for x in results]

        options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
            lazy = look.shade(da.from_array(normals, (16, 32, 3))).compute()
            pid, remote = client.submit(everything, look, scene, tint).result()
        local = everything(look, scene, tint)[1]
        print(pid != os.getpid(), lazy.tobytes() == local[0], remote == local)
    """
    assert run_python(source) == "True True True"


@pytest.mark.parametrize("order", ["toonshade, threadpoolctl", "threadpoolctl, toonshade"])
def test_threadpoolctl_sees_and_limits_the_pool(order):
    source = f"""
        import {order}, numpy as np, psutil

        def threads_after_work():
            toonshade.ndotl(np.ones((1000, 1000, 3), np.float32), (1, 1, 1))
            return psutil.Process().num_threads()

        [pool] = [x for x in threadpoolctl.threadpool_info() if x["user_api"] == "toonshade"]
        assert (pool["num_threads"], pool["version"]) == (3, toonshade.__version__)
        idle = psutil.Process().num_threads()
        with threadpoolctl.threadpool_limits(1):
            assert threads_after_work() == idle
        with threadpoolctl.threadpool_limits(2, user_api="toonshade"):
            assert threads_after_work() == idle + 1
        print(toonshade.get_num_threads(), type(threadpoolctl.__loader__).__name__)
    """
    assert run_python(source, env=threads("3")) == "3 SourceFileLoader"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_the_pool_follows_the_affinity_again_after_a_limit():
    source = """
        import os, threadpoolctl, toonshade as ts

        with threadpoolctl.threadpool_limits(1):
            pass
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(ts.get_num_threads())
    """
    assert run_python(source, env=threads("")) == "1"


def test_the_import_starts_no_thread_and_loads_only_numpy():
    source = """
        import sys, numpy, psutil

        threads, before = psutil.Process().num_threads(), set(sys.modules)
        import toonshade

        loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
        started = psutil.Process().num_threads() - threads
        print(loaded - {"numpy", *sys.stdlib_module_names}, started)
    """
    assert run_python(source) == "{'toonshade'} 0"


class HasArray:
    def __array__(self, dtype=None, copy=None):
        return NORMALS[0, 0]


class HasInterface:
    __array_interface__ = NORMALS[0, 0].__array_interface__


@pytest.mark.parametrize(
    "value",
    [
        HasArray(),
        HasInterface(),
        memoryview(NORMALS[0, 0]),
        array.array("f", NORMALS[0, 0]),
        (ctypes.c_float * 3)(*NORMALS[0, 0]),
        NORMALS[0, 0].tolist(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_buffers_and_array_protocols_go_in(value):
    assert ts.ndotl(value, LIGHT) == ts.ndotl(NORMALS[0, 0], LIGHT)
    np.testing.assert_array_equal(ts.Toon().shade(value), ts.Toon().shade(NORMALS[0, 0]))


def test_bytes_are_pixels():
    assert ts.srgb_to_linear(b"\x00\xff").tolist() == [0, 1]


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK", "HSV"])
def test_a_pillow_image_goes_in_as_its_colours(mode):
    picture = PIL.Image.new("RGB", (4, 2), "red").convert(mode)
    assert (ts.Unlit().shade((0, 0, 1), albedo=picture) == np.full((2, 4, 3), (1, 0, 0))).all()
    assert (np.asarray(ts.Image(picture)) == (255, 0, 0, 255)).all()


def test_an_image_goes_into_pillow_and_matplotlib():
    from matplotlib.figure import Figure

    image = ts.ball((24, 16)).shade(ts.Toon())
    np.testing.assert_array_equal(Figure().subplots().imshow(image).get_array(), image)
    picture = PIL.Image.fromarray(image)
    assert (picture.mode, picture.size) == ("RGBA", (24, 16))
    np.testing.assert_array_equal(picture, image)
