import json
import os
from pathlib import Path

import numpy as np
import pytest
from bench_looks import elaborate, everything, speckles, two_tone

import toonshade as ts

VERSION_1 = Path(__file__).parent / "saved_looks" / "version_1.json"
BUILT_IN = [
    "Toon",
    "Phong",
    "BlinnPhong",
    "Cel",
    "Laser",
    "Standard",
    "Unlit",
    "RampToon",
    "Matcap",
    "MToon",
]


def pixels(material, color_space="linear"):
    image = ts.ball(32).shade(material, background=0.3, dtype=np.float32, color_space=color_space)
    return np.asarray(image).tobytes()


def rebuilt(material):
    return eval(repr(material), {"ts": ts, "everything": everything, "two_tone": two_tone})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "look.json"


def edited(path, change, material=None):
    (material or ts.RampToon()).save(path)
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_look_comes_back_with_every_parameter(path, name):
    look = getattr(ts, name)().with_options(outline=2, alpha_cutoff=0.25)
    look.save(path)
    document = json.loads(path.read_bytes())
    assert (document["version"], document["kind"]) == (1, name)
    assert list(document["params"]) == list(look.params)
    assert ts.load_material(path) == rebuilt(look) == look
    assert pixels(ts.load_material(path)) == pixels(look)


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
def test_every_kind_of_value_comes_back(path, color_space):
    elaborate().save(path)
    loaded = ts.load_material(path, everything)
    assert loaded == elaborate()
    assert pixels(loaded, color_space) == pixels(elaborate(), color_space)


def test_version_1_stays_readable():
    assert ts.load_material(VERSION_1, [two_tone, everything]) == elaborate()


def test_the_file_has_a_line_for_each_parameter(path):
    two_tone(edge=0.25).save(path)
    assert '    "shade": "#b0607a",\n    "edge": 0.25\n' in path.read_text()


def test_layers_keep_their_own_values_of_one_name(path):
    stack = ts.Layers(ts.Toon("red"), ts.Unlit("#202020").with_options(blend="add"))
    stack = stack.replace(color_2="blue").with_options(outline=1)
    stack.save(path)
    assert ts.load_material(path) == rebuilt(stack) == stack
    assert ts.load_material(path).params["color_2"] == ts.Color("blue")


def test_a_changed_default_does_not_change_a_saved_look(path):
    @ts.material
    def later(s, shade=ts.Color("green"), edge=ts.Range(0.7, -1, 1), added=0.5):
        return shade * edge * added

    two_tone().save(path)
    assert ts.load_material(path, later).params == {**two_tone().params, "added": 0.5}


def test_a_users_look_is_never_taken_for_the_built_in_of_that_name(path):
    @ts.material
    def Unlit(s, color=ts.Color("red")):
        return 1 - color

    Unlit().save(path)
    with pytest.raises(ts.FormatError, match=r"'Unlit' is not a built-in look.*as the kind"):
        ts.load_material(path)
    assert ts.load_material(path, Unlit) == Unlit()


def test_a_texture_outlives_its_file_and_is_stored_once(path, tmp_path):
    ts.Image(speckles()).save(tmp_path / "map.png")
    texture = ts.Texture(tmp_path / "map.png", srgb=False, wrap="clamp")
    look = ts.RampToon(shift_map=texture).with_options(outline=ts.Outline(1, width_map=texture))
    assert rebuilt(look) == look
    look.save(path)
    (tmp_path / "map.png").unlink()
    assert ts.load_material(path) == look
    assert len(json.loads(path.read_bytes())["images"]) == 1
    assert str(tmp_path) not in path.read_text()


def test_repr_rebuilds_every_value_but_a_texture_of_no_file():
    first, _, *others = elaborate().layers
    stack = ts.Layers(first.replace(picture=None).with_options(outline=3), *others)
    assert rebuilt(stack) == stack
    assert repr(ts.Toon(glossiness=8)) == "ts.Toon(glossiness=8.0)"
    assert "<Texture" in repr(first)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    ts.Toon().save(path)
    before = path.read_bytes()
    monkeypatch.setattr(json, "dumps", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ts.Cel().save(path)
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, ["look.json"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=2), "format version 2.*upgrade toonshade"),
        (lambda d: d.pop("version"), "version must be a whole number"),
        (lambda d: d.pop("format"), "not a saved look"),
        (lambda d: d.pop("params"), "has no 'params'"),
        (lambda d: d.update(kind="os.system"), "no built-in look 'os.system'"),
        (lambda d: d.update(kind="load"), "no built-in look 'load'"),
        (lambda d: d.update(params=[]), "must be an object"),
        (lambda d: d["params"].update(glosiness=1), "'glosiness'. Did you mean 'glossiness'"),
        (lambda d: d["params"].update(glossiness="high"), "glossiness must be a number"),
        (lambda d: d["params"].update(glossiness=float("nan")), "glossiness must be finite"),
        (lambda d: d["params"].update(rim_color=[255, 0, 0]), "ambiguous"),
        (lambda d: d["params"].update(shift_map="other.png"), "shift_map must be an object"),
        (lambda d: d["params"].update(shift_map={"image": 0}), "there are 0 images"),
        (lambda d: d["params"]["ramp"].update(stops=[]), "empty"),
        (lambda d: d["params"]["ramp"].update(stops=[[0, "redd"]]), "Did you mean 'red'"),
        (lambda d: d["params"]["ramp"].update(stops=[[0]]), r"stops\[0\] is \[0\]"),
        (lambda d: d["options"].update(blend="mix"), "blend must be one of"),
        (lambda d: d["options"].update(outline={"width": 1, "width_map": "a.png"}), "an object"),
    ],
)
def test_a_bad_look_names_the_file_and_the_cause(path, change, message):
    with pytest.raises(ts.FormatError, match=f"look.json.*{message}"):
        ts.load_material(edited(path, change))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"width": 3}, "not that of 3 x 4 pixels"),
        ({"width": 10**6}, "width of image 0 must be from 1"),
        ({"data": "AAAA"}, "damaged"),
        ({"type": "object"}, "type of image 0 must be one of"),
    ],
)
def test_a_damaged_image_is_refused(path, change, message):
    with pytest.raises(ts.FormatError, match=message):
        ts.load_material(
            edited(path, lambda d: d["images"][0].update(change), ts.Matcap(speckles()))
        )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not valid JSON"),
        (b"\x89PNG\r\n", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"params": {"gloss": 1, "gloss": 2}}', "'gloss' is given twice"),
    ],
    ids=["empty", "binary", "deep", "repeated"],
)
def test_other_files_are_refused(path, data, message):
    path.write_bytes(data)
    with pytest.raises(ts.FormatError, match=message):
        ts.load_material(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_look_saved_again_by_notepad_still_loads(path, encoding):
    path.write_bytes(VERSION_1.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert ts.load_material(path, everything) == elaborate()


def test_kind_must_be_a_kind():
    with pytest.raises(TypeError, match="uncalled"):
        ts.load_material(VERSION_1, everything())
