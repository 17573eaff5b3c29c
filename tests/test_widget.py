"""The widget's Python side, given the requests that its page would send."""

import base64
import io
import sys

import numpy as np
import PIL.Image
import pytest
from bench_looks import elaborate, everything, speckles, two_tone

import toonshade as ts

PAIR = (
    ts.Scene()
    .add(ts.shapes.sphere(segments=24), ts.Cel("teal"), ts.transform((-1, 0, 0)), name="left")
    .add(ts.shapes.cube(1), ts.Phong("gold"), ts.transform((1, 0, 0)), name="it's right")
)
EDITS = {"params": {"edge": 0.3}, "turn": [30, 10], "zoom": 1.2, "light": [0.6, 0, 0.8]}


def ask(widget, **request):
    widget._handle_custom_msg({"id": "a", **request}, [])
    assert widget._frame["reply"] == "a"
    return widget._frame


def decoded(data):
    return np.asarray(PIL.Image.open(io.BytesIO(data)).convert("RGBA"))


def run_code(widget, **names):
    look, call = widget.code.splitlines()
    names = {**globals(), **names}
    exec(look, names)
    return np.asarray(eval(call, names))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"parts": "it's*", "floor": True, "outline": ts.Outline(2, "navy")},
        {"parts": PAIR.parts[:1], "background": None, "ambient": ts.Color(0.2)},
        {"camera": ts.Camera((1, 2, 9)), "color_space": "gamma", "light_color": "pink"},
        {"camera": ts.Camera((0, 0, 9), ortho_height=4), "light": np.array([1, 2, 3])},
    ],
)
def test_the_state_and_the_code_both_give_the_picture(options):
    widget = ts.tweak(two_tone(), PAIR, size=(96, 64), **options)
    first = decoded(widget._frame["picture"])
    assert np.array_equal(first, run_code(widget))
    last = decoded(ask(widget, **EDITS)["picture"])
    assert not np.array_equal(first, last)
    assert np.array_equal(last, run_code(widget))
    assert np.array_equal(last, widget.image)
    options = {**options, "camera": widget.camera, "light": widget.light}
    scene = PAIR.with_material(widget.material, options.pop("parts", None))
    assert np.array_equal(last, ts.render(scene, size=(96, 64), **options))


def test_the_default_light_follows_the_camera_until_it_is_moved():
    widget = ts.tweak(ts.Toon, PAIR, size=64)
    picture = decoded(ask(widget, turn=[180, 0])["picture"])
    assert widget.light[2] < 0
    drawn = ts.render(PAIR, widget.material, size=64, camera=widget.camera, light=widget.light)
    assert np.array_equal(picture, drawn)
    ask(widget, light=[1, 0, 0])
    assert (ask(widget, turn=[180, 0])["light"], widget.light) == ([-1, 0, 0], (-1, 0, 0))


def test_the_code_names_what_has_no_python_of_its_own():
    painted = ts.Matcap(speckles())
    widget = ts.tweak(painted, subject=ts.ball(32))
    frame = ask(widget, params={"color": {"hex": "#ff8000", "intensity": 1}})
    assert widget.code == "look = painted.replace(color='#ff8000')\nts.ball(32).shade(look)"
    assert np.array_equal(decoded(frame["picture"]), run_code(widget, painted=painted))
    assert ts.tweak(ts.Toon(), size=8).code.endswith("ts.render(ts.shapes.sphere(), look, size=8)")


@pytest.mark.parametrize("background", ["white", None])
def test_a_draft_is_a_jpeg_of_the_same_picture(background):
    widget = ts.tweak(two_tone(), size=128, background=background)
    draft = ask(widget, **EDITS, draft=True)["picture"]
    options = {"camera": widget.camera, "light": widget.light, "size": 128}
    full = ts.render(
        ts.shapes.sphere(), widget.material, background=background or "#474c5a", **options
    )
    assert draft.startswith(b"\xff\xd8")
    assert abs(decoded(draft).astype(int) - np.asarray(full)).mean() < 2


def test_a_still_is_left_for_where_widgets_do_not_run():
    widget = ts.tweak(two_tone(), size=48)
    ask(widget, **EDITS, draft=True)
    data, _ = widget._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert np.array_equal(decoded(base64.b64decode(data["image/png"])), widget.image)


@pytest.mark.parametrize("look", [ts.MToon(), ts.Laser(), ts.RampToon(), ts.Cel(), elaborate()])
def test_sending_back_every_value_unchanged_changes_nothing(look):
    widget = ts.tweak(look, size=16)
    kinds = {control["name"]: control["kind"] for control in widget._frame["controls"]}
    assert {name for name, value in look.params.items() if value is not None} <= kinds.keys()
    values = widget._frame["values"].items()
    params = {k: v["value"] if v["on"] else None for k, v in values if kinds[k] != "texture"}
    assert "error" not in ask(widget, params=params)
    assert widget.material == look


def test_a_control_of_one_layer_leaves_its_namesake_alone():
    stack = ts.Layers(ts.Toon("red"), ts.Unlit("navy").with_options(blend="add"))
    widget = ts.tweak(stack, size=16)
    ask(widget, params={"color": {"hex": "#00ff00", "intensity": 2}})
    colors = [layer.params["color"] for layer in widget.material.layers]
    assert colors == [ts.srgb(0, 1, 0, intensity=2), ts.Color("navy")]


def test_a_bright_colour_is_a_swatch_and_an_intensity_and_survives_being_turned_off():
    widget = ts.tweak(everything(glow=(4.0, 0.0, 0.0)), size=16)
    shown = ask(widget, params={"glow": None})["values"]["glow"]
    assert (shown["on"], shown["value"]["hex"], shown["value"]["intensity"]) == (
        False,
        "#ff0000",
        4,
    )
    ask(widget, params={"glow": "on"})
    assert widget.material == everything(glow=(4.0, 0.0, 0.0))


def test_the_response_is_the_looks_own():
    response = ts.tweak(two_tone(edge=0.5), size=16)._frame["response"]
    lines = np.frombuffer(response["lines"], np.float32).reshape(4, 2, 181)
    assert (response["probes"], lines[3, 0, [55, 65]].tolist()) == (["lit"], [1, 0])
    assert lines[:3, 0, 120] == pytest.approx(list(ts.Color("#b0607a")))


def test_a_failed_render_keeps_the_last_good_state(monkeypatch):
    widget = ts.tweak(two_tone(), size=16)
    picture = widget._frame["picture"]
    with monkeypatch.context() as patch:
        patch.setattr("toonshade.notebook.stage.draw", lambda *_, **__: 1 / 0)
        frame = ask(widget, **EDITS)
    assert (frame["error"], frame["picture"]) == ("ZeroDivisionError: division by zero", picture)
    assert (widget.material, widget.camera) == (two_tone(), ts.Orbit())
    with pytest.raises(TypeError, match="camera must be"):
        widget.camera = (0, 0, 5)
    assert "error" not in ask(widget, **EDITS)


def test_mistakes_are_raised_at_the_call(monkeypatch):
    with pytest.raises(ValueError, match="no part or material matches 'lft'"):
        ts.tweak(ts.Toon(), PAIR, "lft")
    with pytest.raises(TypeError, match="Did you mean 'floor'"):
        ts.tweak(ts.Toon(), flor=True)
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match=r"toonshade\[notebook\]"):
        ts.tweak(ts.Toon())
