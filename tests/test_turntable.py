import io
import multiprocessing
import tracemalloc
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import distributed
import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest
from bench_looks import speckles

import toonshade as ts
from toonshade.notebook import farm

KNOT = ts.shapes.knot()
SMALL = {"size": (64, 48), "frames": 6}


def read(source):
    """The frames of an animation, how long they last together, and how often it loops."""
    with PIL.Image.open(source) as movie:
        shown = [
            (np.asarray(frame.convert("RGBA")), frame.info["duration"])
            for frame in PIL.ImageSequence.Iterator(movie)
        ]
        return np.array([x for x, _ in shown]), sum(x for _, x in shown), movie.info["loop"]


def test_the_camera_goes_round_from_where_it_starts():
    frames = ts.turntable(KNOT, ts.Cel(), camera=ts.Orbit(10, 20), floor=True, **SMALL)
    for index, frame in enumerate(frames):
        camera = ts.Orbit(10 + 60 * index, 20)
        assert np.array_equal(
            frame, ts.render(KNOT, ts.Cel(), size=(64, 48), camera=camera, floor=True)
        )
    assert (len(frames), len(frames[1:3])) == (6, 2)
    assert np.array_equal(frames[-1], frames[5])


def test_a_placed_camera_goes_round_its_target():
    frames = ts.turntable(KNOT, camera=ts.Camera((1, 2, 8), (1, 0, 0)), size=48, frames=4)
    assert np.array_equal(
        frames[1], ts.render(KNOT, size=48, camera=ts.Camera((9, 2, 0), (1, 0, 0)))
    )


def test_the_light_goes_round():
    frames = ts.turntable(ts.Toon(), orbit="light", light=(0, 1, 2), size=48, frames=4)
    assert np.array_equal(
        frames[1], ts.render(ts.shapes.sphere(), ts.Toon(), size=48, light=(2, 1, 0))
    )
    frames = ts.turntable(ts.ball(32), ts.Toon(), orbit="light", light=(1, 0, 1), frames=4)
    assert np.array_equal(frames[1], ts.ball(32).shade(ts.Toon(), (0, 1, 1)))


def test_time_runs_on():
    @ts.material
    def clock(s):
        return s.time

    frames = ts.turntable(clock, frames=3, fps=5, time=0.2, size=8, color_space="gamma")
    assert [np.asarray(frame)[4, 4, 0] for frame in frames] == [51, 102, 153]


@pytest.mark.parametrize("background", ["white", None])
@pytest.mark.parametrize("suffix", ["png", "apng", "webp"])
def test_lossless_formats_give_back_the_frames(tmp_path, suffix, background):
    frames = ts.turntable(KNOT, ts.Phong("teal"), fps=30, background=background, **SMALL)
    frames.save(tmp_path / f"spin.{suffix}")
    pixels, milliseconds, loop = read(tmp_path / f"spin.{suffix}")
    expected = np.array(frames[:])
    assert (milliseconds, loop) == (200, 0)
    assert np.array_equal(pixels * (pixels[..., 3:] > 0), expected * (expected[..., 3:] > 0))


@pytest.mark.parametrize("background", ["#203040", None])
@pytest.mark.parametrize("look", [ts.Toon("tomato"), ts.Standard("teal")])
def test_a_colour_is_the_same_in_every_frame_of_a_gif(tmp_path, look, background):
    frames = ts.turntable(KNOT, look, size=128, frames=9, fps=30, background=background)
    frames.save(tmp_path / "spin.gif")
    pixels, milliseconds, loop = read(tmp_path / "spin.gif")
    expected = np.array(frames[:])
    seen = expected[..., 3] >= 128
    assert np.array_equal(pixels[..., 3] > 0, seen)
    before, after = expected[seen][:, :3].astype(int), pixels[seen][:, :3].astype(int)
    assert len(np.unique(np.hstack([before, after]), axis=0)) == len(np.unique(before, axis=0))
    assert abs(before - after).mean() < 1.5
    assert (milliseconds, loop) == (300, 0)


@pytest.mark.parametrize("name", ["a_###.png", "a_%03d.png", "a_{:03}.png"])
def test_numbered_frames(tmp_path, name):
    frames = ts.turntable(KNOT, **SMALL)
    frames.save(tmp_path / "100% {##}" / name)
    files = sorted((tmp_path / "100% {##}").iterdir())
    assert [file.name for file in files] == [f"a_00{index}.png" for index in range(6)]
    assert np.array_equal([ts.Image.load(file) for file in files], frames[:])


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_one_frame_or_none_that_differ_can_be_saved(tmp_path, suffix):
    for count in (1, 3):
        ts.turntable(ts.Scene(), frames=count, size=8, background="red").save(
            tmp_path / f"a.{suffix}"
        )
        assert np.asarray(ts.Image.load(tmp_path / f"a.{suffix}"))[0, 0].tolist() == [
            255,
            0,
            0,
            255,
        ]


def test_it_plays_inline():
    frames = ts.turntable(KNOT, **SMALL)
    assert np.array_equal(read(io.BytesIO(frames._repr_png_()))[0], frames[:])


def test_progress_is_shown_when_asked_or_on_a_terminal(capsys):
    ts.turntable(KNOT, **SMALL)
    assert capsys.readouterr().err == ""
    ts.turntable(KNOT, progress=True, **SMALL)
    assert "0/6" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ts.turntable(KNOT, frames=0), "frames must be from 1"),
        (lambda: ts.turntable(KNOT, orbit="sun"), "orbit must be one of"),
        (lambda: ts.turntable(KNOT, parts="*"), "there is no material"),
        (lambda: ts.turntable(KNOT, executor=4), "executor must be"),
        (lambda: ts.turntable(KNOT, flor=True), "Did you mean 'floor'"),
        (lambda: ts.turntable(KNOT, dtype=np.float32), "no option 'dtype'"),
        (lambda: ts.turntable(ts.ball(8)), 'pass orbit="light"'),
        (lambda: ts.turntable(KNOT, **SMALL).save("spin.mp4"), "use .gif, .webp"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "processes", "dask executor", "dask client"])
def executor(request):
    if request.param.startswith("dask"):
        client = request.getfixturevalue("client")
        yield client if request.param == "dask client" else client.get_executor()
        return
    spawn = multiprocessing.get_context("spawn")
    with (
        ThreadPoolExecutor(3)
        if request.param == "threads"
        else ProcessPoolExecutor(2, spawn) as pool
    ):
        yield pool


def test_an_executor_gives_the_local_bytes(executor):
    cell = {"ts": ts, "__name__": "__main__"}
    exec(
        "@ts.material\n"
        "def banded(s, ramp=ts.Ramp([(0, 'navy'), (1, 'gold')])):\n"
        "    return s.albedo * ramp(ts.ndotl(s.normal, s.light) * s.shadow)",
        cell,
    )
    scene = ts.Scene().add(KNOT, cell["banded"](), paint=ts.Paint(texture=speckles()))
    scene.add(ts.shapes.sphere(0.5), ts.Laser())
    options = {"size": 64, "frames": 21, "outline": 1, "floor": True}
    local = ts.turntable(scene, **options)
    assert np.array_equal(ts.turntable(scene, executor=executor, **options)[:], local[:])
    with pytest.raises(ValueError, match="samples must be 1 or 4"):
        ts.turntable(scene, executor=executor, samples=3, **options)


class Eager(Executor):
    """Finishes each task at once, which is the worst case for memory."""

    tasks = 0

    def submit(self, function, *arguments):
        self.tasks += 1
        future = Future()
        future.set_result(function(*arguments))
        return future


def test_the_scene_goes_out_once_a_batch():
    executor = Eager()
    ts.turntable(KNOT, size=16, frames=48, executor=executor)
    assert executor.tasks == 6


@pytest.mark.parametrize("executor", [None, Eager()])
def test_memory_does_not_grow_with_the_frames(tmp_path, monkeypatch, executor):
    monkeypatch.setattr(farm, "_BYTES_UNDER_WAY", 4 << 20)
    tracemalloc.start()
    try:
        frames = ts.turntable(ts.shapes.cube(), size=256, frames=160, executor=executor)
        frames.save(tmp_path / "###.tga")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(list(tmp_path.iterdir())) == 160
    assert peak < 160 * 256 * 256 * 4 / 3
