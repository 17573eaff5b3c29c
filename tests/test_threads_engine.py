"""Start-up, the thread pool, fork and Ctrl-C, for shading and for rendering."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from processes import run_python
from random_formulas import RandomFormula, random_surface

import toonshade as ts

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

START = """
    import os, sys, threading, time
    import numpy as np
    def threads(): return set(os.listdir("/proc/self/task"))
    before = threads() if sys.platform == "linux" else None
    import toonshade as ts
"""
WORK = {
    "shade": "def work(): return ts.Standard().shade(ts.ball(300).normal).tobytes()",
    "render": """
        knot = ts.shapes.knot()
        def work(): return np.asarray(ts.render(knot, size=200, floor=True, outline=2)).tobytes()
    """,
}
# Each takes far longer than run_python waits.
LONG_WORK = {
    "shade": "look.shade((0, 0, 1), uv=np.zeros((10**8, 2), 'i1'))",
    "render": "ts.render(knot, look, size=2000, supersample=8)",
}
SLOW_LOOK = """
    @ts.material
    def slow(s):
        x = s.uv.xxy + (0.0, 0.1, 0.2)
        for _ in range(4900):
            x = np.arccos(x) ** 0.3
        return x
"""
each_work = pytest.mark.parametrize("work", WORK)


@on_linux
def test_the_import_starts_no_thread_and_loads_nothing_but_numpy():
    script = """
        import sys, numpy
        known = set(sys.modules)
    """
    check = """
        new = {name.split(".")[0] for name in set(sys.modules) - known}
        print(threads() == before, sorted(new - {"numpy", *sys.stdlib_module_names}))
    """
    assert run_python(script, START, check) == "True ['toonshade']"


@on_linux
def test_the_pool_starts_on_first_use_keeps_its_threads_and_sleeps():
    script = """
        ts.set_num_threads(4)
        ts.ndotl((0, 0, 1), (0, 1, 1))
        assert threads() == before
        for _ in range(3):
            work()
        pool = threads() - before
        def states(): return {open(f"/proc/self/task/{t}/stat").read().split()[2] for t in pool}
        while states() != {"S"}:
            time.sleep(0.01)
        print(len(pool))
    """
    assert run_python(START, WORK["shade"], script) == "3"


@on_linux
def test_the_thread_count_follows_the_affinity():
    script = """
        assert ts.get_num_threads() == len(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        work()
        print(ts.get_num_threads(), threads() == before)
    """
    environment = {k: v for k, v in os.environ.items() if k != "TOONSHADE_NUM_THREADS"}
    assert run_python(START, WORK["shade"], script, env=environment) == "1 True"


@on_linux
@each_work
def test_work_is_done_where_no_thread_can_start(work):
    script = """
        import resource
        ts.set_num_threads(1)
        alone = work()
        if os.getuid() == 0:  # whom no limit binds
            os.setuid(65534)
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
        ts.set_num_threads(4)
        print(work() == alone, threads() == before, flush=True)
        os._exit(0)  # a sanitizer's exit would need a thread
    """
    assert run_python(START, WORK[work], script) == "True True"


@on_posix
@each_work
def test_a_forked_child_gives_the_parents_bytes(work):
    script = """
        ts.set_num_threads(3)
        expected, finished = work(), threading.Event()
        def fork():
            if not (child := os.fork()):
                os._exit(work() != expected)
            print(os.waitpid(child, 0)[1], end=" ", flush=True)
        def keep_busy():
            while not finished.is_set():
                work()
        fork()
        (worker := threading.Thread(target=fork)).start()
        worker.join()
        threading.Thread(target=keep_busy).start()
        for _ in range(5):
            fork()
        finished.set()
    """
    assert run_python(START, WORK[work], script).split() == ["0"] * 7


@on_posix
@each_work
def test_ctrl_c_stops_long_work_and_other_threads_run_meanwhile(work):
    script = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ts.set_num_threads(2)
        expected, look = work(), slow()
        look.shade((0, 0, 1), uv=(0, 0))
        threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {LONG_WORK[work]}
        except KeyboardInterrupt:
            print(work() == expected)
    """
    assert run_python(START, WORK[work], SLOW_LOOK, script) == "True"


def test_python_threads_trace_and_shade_at_once():
    inputs = random_surface(0, 30_000)

    def work(seed):
        color_space = ["linear", "gamma"][seed % 2]
        look = ts.Layers(RandomFormula(seed % 5, 30).material, ts.Laser(value=seed / 24))
        return look.shade(**inputs, light_color="orange", color_space=color_space)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(work, range(24)))
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_array_equal(together, [work(seed) for seed in range(24)])
