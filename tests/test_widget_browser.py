"""The widget in a real JupyterLab, worked with the mouse and the keyboard."""

import base64
import io
import shutil

import numpy as np
import PIL.Image
import pytest
from jupyter_lab import open_lab

SETUP = """
import hashlib, time, numpy as np, toonshade as ts
from bench_looks import *
knot = ts.shapes.knot()
"""
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with open_lab(tmp_path_factory.mktemp("lab"), chromium) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    yield shared_lab
    assert (shared_lab.page_errors, shared_lab.outside_requests) == ([], [])


class Widget:
    def __init__(self, lab, arguments, before=""):
        self.lab, self.page = lab, lab.page
        self.root = lab.run(f"{SETUP}{before}\nw = ts.tweak({arguments}, size=256)\nw")
        self.pixels = self.settled()

    def __getitem__(self, label):
        return self.root.get_by_label(label, exact=True)

    def settled(self):
        """The pixels that the page shows once nothing more is to come."""
        done = ".toon-tweak:not([aria-busy=true]) .toon-picture[data-quality=full]"
        address = self.page.locator(done).evaluate(
            """async (picture) => {
                await picture.decode();
                const canvas = document.createElement("canvas");
                [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
                canvas.getContext("2d").drawImage(picture, 0, 0);
                return canvas.toDataURL();
            }"""
        )
        return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))))

    def changed(self):
        """Asserts that the picture is a new one, and that the Python on show draws exactly it."""
        before, self.pixels = self.pixels, self.settled()
        assert (before != self.pixels).any(axis=-1).sum() > 20
        look, call = self.root.locator(".toon-python").inner_text().splitlines()
        drawn = f"(lambda look: {call})({look.removeprefix('look = ')})"
        assert self.lab.value(f"np.asarray({drawn}).tobytes()") == self.pixels.tobytes()

    def param(self, name, then=""):
        return self.lab.value(f"w.material.params[{name!r}]{then}")

    def drag(self, target, dx, dy=0, start=(0.5, 0.5)):
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        x, y = box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"]
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=4)
        self.page.mouse.up()

    def press(self, target, *keys):
        target.focus()
        for key in keys:
            self.page.keyboard.press(key)


def test_sliders_pickers_and_switches(lab):
    w = Widget(lab, "everything(), knot")
    w.drag(w["amount"], 400)
    w.changed()
    assert w.param("amount") == 1
    w["tint"].fill("#80ffa0")
    w.changed()
    assert w.param("tint", ".literal()") == "'#80ffa0'"
    w["invert"].click()
    w.changed()
    w["source"].select_option("view")
    w.changed()
    w["Use glow"].click()
    w.changed()
    w["offset x"].fill("-0.3")
    w.press(w["offset x"], "Enter")
    w.changed()
    found = [w.param(name) for name in ("invert", "source", "offset")]
    assert (found, w.param("glow", ".literal()")) == ([True, "view", (-0.3, 0)], "'#808080'")
    w.root.get_by_text("Reset").click()
    w.changed()
    assert lab.value("w.material == everything()")
    assert (w["amount"].input_value(), w["invert"].is_checked()) == ("0.5", False)


def test_the_ramp_and_curve_editors(lab):
    w = Widget(lab, "everything(), knot")
    strip, stops = w.root.locator(".toon-ramp"), "[x for x, _ in w.material.params['ramp'].stops]"
    w.drag(w["ramp stop 2"], strip.bounding_box()["width"] * 0.3)
    w.changed()
    assert lab.value(stops) == pytest.approx([0, 0.8, 1], abs=0.01)
    w.drag(strip, strip.bounding_box()["width"] * 0.5, start=(0.4, 0.3))  # a new stop, past another
    w["ramp stop colour"].fill("#00ff00")
    w.changed()
    assert lab.value(stops) == pytest.approx([0, 0.8, 0.9, 1], abs=0.01)
    assert w.param("ramp", ".stops[2][1].rgb") == (0, 1, 0)
    w["ramp interpolation"].select_option("constant")
    w.changed()
    w["Remove the stop from ramp"].click()
    w.changed()
    assert (len(lab.value(stops)), w.param("ramp", ".interpolation")) == (3, "constant")
    board = w.root.locator(".toon-board")
    w.drag(board, 0, -0.4 * board.bounding_box()["height"])
    w.changed()
    assert w.param("curve", ".points[1]") == pytest.approx((0.5, 0.9), abs=0.02)


def test_orbit_light_and_setting_from_python(lab):
    w = Widget(lab, "ts.Toon('tomato'), knot")
    stage = w.root.locator(".toon-stage")
    w.drag(stage, -100, 50)
    w.changed()
    assert lab.value("repr(w.camera)") == "ts.Orbit(azimuth=40.0, elevation=20.0)"
    w.page.mouse.wheel(0, -100)
    w.page.locator(".toon-python", has_text="zoom").wait_for()
    w.changed()
    w.root.get_by_text("Reset").click()
    w.changed()
    w.drag(w["Light direction"], 16)  # to the inner ring, on the right
    w.changed()
    assert lab.value("w.light") == pytest.approx((1, 0, 0), abs=0.1)
    w.page.keyboard.down("Shift")
    w.drag(stage, -stage.bounding_box()["width"] / 2)
    w.page.keyboard.up("Shift")
    w.changed()
    assert lab.value("w.light") == pytest.approx((0, 0, 1), abs=0.1)
    lab.value("setattr(w, 'material', two_tone(edge=0.75))")
    w["edge"].wait_for()
    w.changed()
    assert w["edge"].input_value() == "0.75"


def test_everything_works_by_keyboard(lab):
    w = Widget(lab, "everything(), knot")
    w.press(w.root.locator(".toon-stage"), "ArrowLeft", "ArrowLeft", "ArrowDown", "+")
    w.changed()
    assert lab.value("repr(w.camera)") == "ts.Orbit(azimuth=10.0, elevation=5.0, zoom=1.25)"
    w.press(w.root.locator(".toon-stage"), "Tab", "ArrowRight", "ArrowRight")
    w.changed()
    w.press(w["Light direction"], "Tab", "Tab", "x", "d", "d", "ArrowRight", "PageUp")
    w.changed()
    assert w.param("amount") == 0.61
    w.press(w["invert"], "Space")
    w.changed()
    w.press(w["Add a stop to ramp"], "Enter", "Shift+ArrowLeft", "ArrowLeft")
    w.changed()
    assert w.param("ramp", ".stops[1][0]") == 0.14
    w.page.keyboard.press("Delete")
    w.changed()
    assert lab.value("w.material.params['ramp'] == everything().params['ramp']")
    w.press(w["Add a point to curve"], "Enter", "Shift+ArrowUp", "ArrowRight")
    w.changed()
    assert w.param("curve", ".points") == ((0, 0), (0.51, 0.6), (1, 1))


def test_stale_values_are_dropped_and_the_last_is_drawn_in_full(lab):
    w = Widget(lab, "two_tone(), knot")
    slowed = "lambda state, draft, draw=w._session.draw: (time.sleep(0.1), "
    slowed += "drawn.append((state.look.params['edge'], draft)), draw(state, draft))[-1]"
    lab.value(f"(globals().update(drawn=[]), setattr(w._session, 'draw', {slowed}))")
    w["edge"].evaluate(
        """(slider) => {
            for (let step = 1; step <= 100; step++) {
                slider.value = step / 100 - 0.5;
                slider.dispatchEvent(new Event("input"));
            }
        }"""
    )
    w.changed()
    first, *others = lab.value("drawn")
    assert first == (-0.49, True)
    assert others in ([(0.5, True), (0.5, False)], [(0.5, False)])


def test_an_error_shows_as_text_and_the_widget_goes_on(lab):
    look = f"""
named = ts.Texture(speckles(), name={MARKUP!r})
@ts.material
def fragile(s, gain=0.5, broken=False, word=ts.Choice({MARKUP!r}, "b"), map=named):
    if broken:
        raise RuntimeError({MARKUP!r})
    return ts.probe({MARKUP!r}, ts.ndotl(s.normal, s.light)) * gain
fragile.__name__ = {MARKUP!r}
look = fragile()"""
    w = Widget(lab, "look, knot", look)
    w["broken"].click()
    w.root.get_by_role("alert").wait_for()
    assert (w.settled() == w.pixels).all()
    assert w.root.get_by_role("alert").inner_text() == f"RuntimeError: {MARKUP}"
    assert (w["broken"].is_checked(), w.param("broken")) == (False, False)
    assert w.root.text_content().count(MARKUP) == 6  # title, probe, choice, map, error, code
    assert w.root.locator("img").count() == 1
    lab.value("setattr(fragile, '__name__', 'fragile')")
    w.press(w["gain"], "End")
    w.changed()
    assert not w.root.get_by_role("alert").is_visible()


def test_it_follows_the_theme(lab):
    w = Widget(lab, "ts.RampToon(), knot")
    for theme, dark in (("JupyterLab Dark", True), ("JupyterLab Light", False)):
        lab.theme(theme)
        shot = w.root.locator(".toon-head").screenshot()
        grey = np.asarray(PIL.Image.open(io.BytesIO(shot)).convert("L"), int)
        assert (np.median(grey) < 128) == dark
        assert np.ptp(grey) > 150
