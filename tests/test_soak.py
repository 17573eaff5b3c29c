"""Many mixed calls from several threads give the right bytes and leave memory flat."""

import json

from processes import run_python

SOAK = """
    import ctypes, gc, json, pickle, sys
    from concurrent.futures import ThreadPoolExecutor
    import numpy as np, psutil, toonshade as ts
    from toonshade.core import cache

    cache._LIMIT = 100  # so that this run overflows it several times
    rng = np.random.default_rng(0)
    small, large = rng.normal(size=(64, 3)), rng.normal(size=(60_000, 3)).astype(np.float32)
    pixels = rng.integers(0, 256, (64, 64, 4), np.uint8)
    look, knot, ball = ts.Toon(), ts.shapes.knot(), ts.ball(48)
    cube, scene = ts.shapes.cube(), ts.Scene()
    scene.add(cube, ts.Laser())

    def refused(i):
        try:
            ts.ndotl(large, small)
        except ValueError:
            return np.zeros(1)

    def fresh_mesh(i):
        mesh = ts.Mesh(cube.vertices, cube.faces, uv=cube.uv, texture=pixels)
        return ts.render(mesh, size=32, outline=1)

    # Each of these gives the same bytes every time...
    steady = [
        lambda i: ts.ndotl(small, (1, 1, 1)),
        lambda i: ts.fresnel(large, [0, 0, 1], power=2.5),
        lambda i: look.shade(large, albedo="teal"),
        lambda i: pickle.loads(pickle.dumps(look)).shade(small),
        lambda i: ts.Matcap(texture=pixels).shade(small),
        lambda i: ball.shade(ts.Laser(), background="white"),
        lambda i: ts.rasterize(cube, size=32, shadows=False).normal,
        fresh_mesh,
        refused,
    ]
    # ...and these are new every time, so a cache without a bound would show.
    changing = [
        lambda i: look.replace(glossiness=1 + i / 100, color=(i / 1e5, 0.5, 0.5)).shade(small),
        lambda i: ts.Ramp([(0, "navy"), (1 + i, "gold")])(small),
        lambda i: ts.material(lambda s: s.normal * i)().shade(small),
        lambda i: ts.render(scene, size=32, camera=ts.Orbit(i / 7), time=i, floor=True),
        lambda i: ts.render(knot, ts.Cel(shade=i / 1e5), size=20 + i % 31, shadows=False),
    ]
    expected = [np.asarray(call(0)).tobytes() for call in steady]
    calls = steady + changing

    def work(i):
        kind = i % len(calls)
        result = np.asarray(calls[kind](i))
        assert kind >= len(steady) or result.tobytes() == expected[kind], kind

    def heap_in_use():
        # Exact, where resident memory also counts what the allocator keeps. 0 without glibc.
        class Info(ctypes.Structure):
            _fields_ = [("counts", ctypes.c_size_t * 10)]

        if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "mallinfo2"):
            return 0
        libc.mallinfo2.restype = Info
        counts = libc.mallinfo2().counts
        return counts[4] + counts[7]  # mapped, and in the arenas

    def after(pool, calls):
        list(pool.map(lambda k: [work(i) for i in calls[k::4]], range(4)))
        assert len(cache._programs) <= cache._LIMIT + 4
        cache._programs.clear()
        sys._clear_type_cache()
        gc.collect()
        process = psutil.Process()
        resident, threads = process.memory_info().rss, process.num_threads()
        return heap_in_use(), sys.getallocatedblocks(), resident, threads

    with ThreadPoolExecutor(4) as pool:
        print(json.dumps([after(pool, range(4_000)), after(pool, range(4_000, 14_000))]))
"""


def test_ten_thousand_calls_from_four_threads():
    """Earlier calls fill the bounded caches. Each kind of call is then made some 700 times, so one
    that leaks a Python object, or a kilobyte, is past these limits."""
    before, after = json.loads(run_python(SOAK))
    heap, objects, resident, threads = (y - x for x, y in zip(before, after, strict=True))
    print(heap, objects, resident)
    assert heap < 600_000
    assert objects < 600
    assert resident < 32 << 20
    assert threads == 0
