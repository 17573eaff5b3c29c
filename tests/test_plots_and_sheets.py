import numpy as np
import pytest
from bench_looks import two_tone
from matplotlib.figure import Figure

import toonshade as ts
from toonshade.values.sheet import sheet

BALL = ts.shapes.sphere()


def lines(ax):
    return {line.get_label(): line.get_xydata().T for line in ax.lines}


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_plot_shows_the_response_to_both_angles():
    @ts.material
    def cosines(s):
        return ts.vec3(ts.ndotl(s.normal, s.light), ts.ndotv(s.normal, s.view), 0.25)

    by_light, by_view = (lines(ax) for ax in ts.plot(cosines, held=60).axes)
    for graph, moving, still, last in (
        (by_light, "red", "green", 180),
        (by_view, "green", "red", 90),
    ):
        angles, values = graph[moving]
        assert (angles[0], angles[-1]) == (0, last)
        assert values == pytest.approx(np.cos(np.radians(angles)), abs=1e-6)
        assert graph[still][1] == pytest.approx(0.5)


def test_plot_shows_probes_above_the_colour_strip():
    figure = ts.plot(two_tone(edge=0.5), against="light")
    (ax,) = figure.axes
    angles, lit = lines(ax)["lit"]
    assert angles[np.argmin(abs(lit - 0.5))] == 60
    strip = ax.child_axes[0].images[0].get_array()[0]
    assert (bytes(strip[0]).hex(), bytes(strip[-1]).hex()) == ("ffffffff", "b0607aff")
    assert isinstance(figure, Figure)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_highlight_peaks_at_the_held_angle():
    for ax in ts.plot(ts.Phong(), held=40).axes:
        angles, values = lines(ax)["specular"]
        assert angles[values.argmax()] == 40


def test_looks_share_an_axes():
    figure = Figure()
    ax = figure.subplots()
    for look in (ts.Phong(), ts.Laser().layers[0]):
        assert ts.plot(look, ax=ax, label=look.name, probes=False) is figure
    assert (legend(ax), len(ax.child_axes)) == (["Phong", "laser_dye"], 2)


def test_names_stay_text_in_a_plot():
    @ts.material
    def odd(s, level=0.5):
        return ts.probe("_a $\\oops$", level) * ts.probe("tint", s.albedo)

    figure = ts.plot(odd)
    assert legend(figure.axes[1]) == ["red", "green", "blue", "_a $\\oops$", "tint"]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_ramps_and_curves_plot_too():
    x, red = lines(ts.plot(ts.Ramp([(-1, 0.0), (1, 1.0)])).axes[0])["red"]
    assert red == pytest.approx(x / 2 + 0.5, abs=1e-6)
    x, y = lines(ts.plot(ts.Curve([(0, 1), (2, 0)]), label="fall").axes[0])["fall"]
    assert y == pytest.approx(1 - x / 2, abs=1e-6)


def sheet_of(looks, labels, columns=None, subject=BALL, **options):
    return sheet([ts.render(subject, x, size=96, **options) for x in looks], labels, columns)


def test_compare_labels_looks_by_what_differs():
    looks = [
        ts.Phong("red", gloss=4),
        ts.Phong("red", gloss=9).with_options(per_vertex=True),
        ts.Laser,
    ]
    labels = ["Phong\ngloss=4", "Phong\nper_vertex=True, gloss=9", "Laser"]
    assert np.array_equal(ts.compare(*looks, size=96), sheet_of(looks, labels))
    assert np.array_equal(ts.compare(looks, size=96), sheet_of(looks, labels))


def test_compare_takes_a_dict_a_model_and_pictures():
    knot, look = ts.shapes.knot(), ts.Cel()
    given = {"look": look, "model": knot, "picture": ts.render(knot, size=96, floor=True)}
    expected = sheet_of([look, None, None], given, 2, knot, floor=True)
    assert np.array_equal(ts.compare(given, subject=knot, size=96, columns=2, floor=True), expected)


def test_sweep_makes_a_grid_with_the_last_parameter_along_the_rows():
    values = [(g, r) for g in (4, 30) for r in (0.5, 0.6, 0.7)]
    looks = [ts.Toon("red", glossiness=g, rim_amount=r) for g, r in values]
    labels = [f"glossiness={g}, rim_amount={r}" for g, r in values]
    found = ts.sweep(
        ts.Toon("red"), glossiness=[4, 30], rim_amount=np.linspace(0.5, 0.7, 3), size=96
    )
    assert np.array_equal(found, sheet_of(looks, labels, 3))


def test_sweep_takes_options_colours_and_ramps_on_some_parts():
    scene = ts.Scene().add(BALL, name="a").add(BALL, transform=ts.transform((2, 0, 0)))
    ramp = ts.Ramp([(0, "red"), (1, "blue")])
    found = ts.sweep(
        ts.RampToon, scene, ramp=[ramp], rim_color=["gold"], outline=[3], parts="a", size=96
    )
    look = ts.RampToon(ramp, rim_color="gold").with_options(outline=3)
    label = "ramp 1, rim_color=gold, outline=3"
    assert np.array_equal(found, sheet_of([None], [label], 1, scene.with_material(look, "a")))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ts.sweep(ts.Toon, glosiness=[1]), "Did you mean 'glossiness'"),
        (lambda: ts.sweep(ts.Toon, color="red"), "color must be a list of values"),
        (lambda: ts.sweep(ts.Toon), "needs a list of values"),
        (lambda: ts.sweep(ts.Toon, glossiness=[]), "would have none"),
        (lambda: ts.sweep(ts.Toon, glossiness=range(10**9)), "1 to 1024 pictures"),
        (lambda: ts.compare(), "would have none"),
        (lambda: ts.compare(ts.Toon, ts.Cel, labels=["a"]), "2 pictures and 1 labels"),
        (lambda: ts.compare(ts.Toon, 3), "must be a look"),
        (lambda: ts.plot(ts.Toon, ax=3), "ax must be one matplotlib Axes"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
