"""OBJ and MTL."""

import numpy as np
import pytest
from model_fixtures import (
    BLUE,
    CORNERS,
    GREEN,
    RED,
    UPRIGHT,
    WHITE,
    areas,
    dome_map,
    encoded,
    lit_on_top,
    quarters,
    shot,
    triangles,
)
from numpy.testing import assert_allclose, assert_array_equal

import toonshade as ts

POINTS = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
QUAD = POINTS + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n"
CARD = f"mtllib card.mtl\n{QUAD}usemtl Ink #2\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"


@pytest.fixture
def load(tmp_path):
    def load(obj, mtl=None, **options):
        (tmp_path / "card.obj").write_bytes(obj.encode())
        if mtl is not None:
            (tmp_path / "card.mtl").write_bytes(f"newmtl Ink #2\n{mtl}\n".encode())
        return ts.load(tmp_path / "card.obj", **options)

    (tmp_path / "paint.png").write_bytes(encoded(CORNERS))
    return load


def upper_keywords(text):
    return "\n".join(a.upper() + b + c for a, b, c in (x.partition(" ") for x in text.split("\n")))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \t\n\n\t  ").replace(" 1", " \t 1").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode() + b"\0\n",
        lambda text: upper_keywords(text).encode(),
        lambda text: ("# from C:\\art\\\n" + text.replace(" 0\n", " 0 # note\n")).encode(),
        lambda text: text.replace(" 3/3", " \\\r\n 3/3").encode(),
    ],
)
def test_however_the_text_is_saved(tmp_path, save):
    folder = tmp_path / "modèles"
    (folder / "Maps").mkdir(parents=True)
    (folder / "Maps" / "Café au lait.PNG").write_bytes(encoded(CORNERS))
    obj = CARD.replace("card.mtl", "é card.mtl").replace("Ink #2", "Thé")
    (folder / "CARD.OBJ").write_bytes(save(obj))
    (folder / "é card.mtl").write_bytes(
        save("newmtl Thé\nmap_Kd -bm 1 .\\maps\\café au lait.png\n")
    )
    scene = ts.load(folder / "CARD.OBJ")
    assert list(scene.materials) == ["Thé"]
    assert quarters(scene, None) == UPRIGHT


def test_negative_indices_between_vertex_blocks(load):
    blocks = [f"v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nvt {z} 0\nf -3/-1 -2/-1 -1/-1\n" for z in (1, 2)]
    scene = load("".join(blocks))
    assert triangles(scene)[..., 2].tolist() == [[1, 1, 1], [2, 2, 2]]
    assert_array_equal(scene.parts[0].mesh.uv[:, 0], scene.parts[0].mesh.vertices[:, 2])


@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 4)], 6),
        ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
        ([(0, 0), (1, 0), (2, 0), (2, 2), (0, 2)], 4),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_concave_faces_from_every_first_corner(load, outline, area, sign):
    for first in range(len(outline)):
        corners = np.roll(np.arange(len(outline)), first)[::sign] + 1
        text = "".join(f"v {x} {y} 0\n" for x, y in outline) + "f " + " ".join(map(str, corners))
        found = areas(load(text)) * sign
        assert found.min() >= 0
        assert found.sum() == area


def test_every_form_of_corner_in_one_file(load):
    faces = "f 1 2 3\nf 1/1 2/2 3/3\nf 1//1 2//1 3//1\nf 1/1/ 2/2/ 3/3/\n"
    faces += "f 1 2\nl 1 2\nf 1/4/1 2/4/1 3/4/1"
    mesh = load(QUAD + faces).parts[0].mesh
    assert mesh.normals[mesh.faces[:, 2], 2].tolist() == [0, 0, 1, 0, 1]
    assert mesh.uv[mesh.faces[:, 2]].tolist() == [[0, 1], [1, 0], [0, 1], [1, 0], [0, 0]]


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("f 1 2 3", ["card"]),
        ("o Head\ng a\nf 1 2 3\ng b\nf 1 3 4\no Body\nf 1 2 3", ["Head", "Body"]),
        ("o All\nf 1 2 3\ng Left arm\nf 1 3 4", ["All", "Left arm"]),
    ],
)
def test_part_names(load, body, names):
    assert [part.name for part in load(POINTS + body).parts] == names


def test_smoothing_groups(load):
    roof = "v 0 0 1\nv 0 1 1\nv 1 0 0\nv -1 0 0\nv 0 0 1\ns {}\nf 1 3 2\ns {}\nf 5 2 4"

    def ridge(*groups):
        mesh = load(roof.format(*groups)).parts[0].mesh
        return mesh.normals[mesh.faces[:, 0], 0]

    assert_allclose(ridge(1, 1), [0, 0], atol=1e-6)
    for groups in ((1, 2), ("off", 0)):
        assert_allclose(ridge(*groups), [0.5**0.5, -(0.5**0.5)], atol=1e-6)


@pytest.mark.parametrize(("shape", "worst"), [(ts.shapes.sphere, 0.01), (ts.shapes.cube, 1e-6)])
def test_generated_normals_do_not_show_where_parts_meet(load, shape, worst):
    mesh = shape()
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in mesh.vertices)
    faces = [f"f {a} {b} {c}\n" for a, b, c in mesh.faces + 1]
    split = "".join(f"g part{i * 6 // len(faces)}\n{face}" for i, face in enumerate(faces))
    whole, parts = (
        ts.rasterize(load(points + text), size=200, camera=ts.Orbit(30, 20)).normal
        for text in ("".join(faces), split)
    )
    assert abs(whole - parts).max() < worst


@pytest.mark.parametrize("color", ["1 0.502 0", "255 128 0"])
def test_vertex_colours(load, color):
    scene = load(POINTS.replace(" 0\n", f" 0 {color}\n") + "f 1 2 3 4")
    assert quarters(scene, None)[0] == (255, 128, 0)


@pytest.mark.parametrize(
    ("mtl", "alpha"),
    [
        ("d 0.4\nTr 0.9", 102),
        ("Tr 0.9\nd 0.4", 102),
        ("Tr 0.6", 102),
        ("d 1\nTr 1", 255),
        ("Tr 1", 255),
    ],
)
def test_d_wins_over_tr(load, mtl, alpha):
    assert shot(load(CARD, mtl))[16, 16, 3] == alpha


@pytest.mark.parametrize(
    ("mtl", "expected"),
    [
        ("Kd 0.2159", [(128, 128, 128)] * 4),
        ("Kd 0 0 0\nKe 1 0 0", [RED] * 4),
        ("Kd 0 0 0\nmap_Kd paint.png", UPRIGHT),
        ("Kd 1 0 0\nmap_Kd paint.png", [RED, (0, 0, 0), (0, 0, 0), RED]),
        ('map_Kd -o 0.5 0 0 -blendu on "paint.png"', [GREEN, RED, WHITE, BLUE]),
        ("map_Kd -s 1 0.5 paint.png", [BLUE, WHITE, BLUE, WHITE]),
        ("map_Kd -clamp on -o 0.5 paint.png", [GREEN, GREEN, WHITE, WHITE]),
    ],
)
def test_colours_and_texture_options(load, mtl, expected):
    assert quarters(load(CARD, mtl)) == expected


def test_an_opacity_map_of_another_size(load, tmp_path):
    (tmp_path / "mask.png").write_bytes(encoded(np.array([[255, 0]]).repeat(4, 1)))
    pixels = shot(load(CARD, "map_Kd paint.png\nmap_d mask.png"))
    assert pixels[8, 8].tolist() == [*RED, 255]
    assert pixels[8, 24, 3] == 0
    assert shot(load(CARD, "map_Kd paint.png\nmap_d paint.png"))[..., 3].min() == 255


@pytest.mark.parametrize("keyword", ["norm", "map_Bump -bm 1.0", "bump"])
def test_a_normal_mapped_dome_is_lit_on_top(load, tmp_path, keyword):
    (tmp_path / "dome.png").write_bytes(encoded(dome_map()))
    assert lit_on_top(load(CARD, f"{keyword} dome.png"))
    (tmp_path / "dome.png").write_bytes(encoded(dome_map(green=-1)))
    assert lit_on_top(load(CARD, f"{keyword} dome.png").with_paint(normal_green=-1))


def test_a_height_map_is_not_taken_for_normals(load, tmp_path):
    (tmp_path / "heights.png").write_bytes(encoded(dome_map()[..., 2]))
    assert load(CARD, "bump heights.png").parts[0].paint.normal_map is None


def test_each_missing_file_is_named_once(load):
    with pytest.warns(UserWarning, match="'card.mtl' is missing") as caught:
        assert load(CARD).triangle_count == 2
    assert len(caught) == 1
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="gone.png") as caught:
        scene = load(CARD, "Kd 0 0 1\nmap_Kd gone.png\nKe 1\nmap_Ke gone.png")
    assert len(caught) == 1
    assert quarters(scene) == [BLUE] * 4
    with pytest.warns(UserWarning, match="'Paper' is in no material file"):
        load(CARD.replace("Ink #2", "Paper"))


def test_several_material_files(load, tmp_path):
    (tmp_path / "first one.mtl").write_text("newmtl other")
    assert quarters(load(CARD.replace("card.mtl", "first one.mtl card.mtl"), "Kd 1 0 0"))[0] == RED


def test_the_callers_texture(load, tmp_path):
    assert quarters(load(CARD, "Kd 1 0 0", texture=tmp_path / "paint.png"), None) == UPRIGHT
    assert quarters(load(QUAD + "f 1/1 2/2 3/3 4/4", texture=CORNERS), None) == UPRIGHT
    with pytest.warns(UserWarning, match="no UVs"):
        load(POINTS + "f 1 2 3", texture=CORNERS)


def test_z_up(load):
    scene = load("v 0 -1 0\nv 1 -1 0\nv 0 -1 2\nvn 0 -1 0\nf 1//1 2//1 3//1", up="z")
    assert triangles(scene).tolist() == [[[0, 0, 1], [1, 0, 1], [0, 2, 1]]]
    assert scene.parts[0].mesh.normals[0].tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="up must be one of"):
        load(POINTS, up="x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POINTS + "f 1 2 5\n", "line 5, 'f 1 2 5', has an index out of range"),
        (POINTS + "f 1 2 -5\n", "out of range"),
        (POINTS + "f 0 1 2\n", "out of range"),
        (QUAD + "f 1/1 2/9 3/1\n", "4 'vt' lines"),
        (POINTS + "f 1 2 3\nf 1 2", "truncated in line 6"),
        (QUAD + "f 1/1/1 2/2/1 3/3", "truncated"),
        (POINTS + "v 1 2\nf 1 2 3\n", "line 5, 'v 1 2', needs 3 numbers"),
        (POINTS + "v 1,5 2 3\nf 1 2 3\n", "'1,5' .* decimals need a point"),
        (POINTS + "v nan 2 3\nf 1 2 5\n", "must be finite"),
        (POINTS, "no triangles"),
    ],
)
def test_errors(load, text, cause):
    with pytest.raises(ts.FormatError, match=f"card.obj: .*{cause}"):
        load(text)


def test_many_objects_each_keep_their_own_name_and_triangles(load):
    points = "".join(f"v {k} 0 0\nv {k} 1 0\nv {k} 1 1\n" for k in range(50))
    faces = [f"o  pièce {k} \nf {3 * k + 1} {3 * k + 2} {3 * k + 3}\n" for k in range(50)]
    scene = load(points + "".join(faces) + "o pièce 7\nf 150 149 1\n")
    assert [part.name for part in scene.parts] == [f"pièce {k}" for k in range(50)]
    assert triangles(scene.only("pièce 7"))[..., 0].tolist() == [[7, 7, 7], [49, 49, 0]]
    assert [len(part.mesh.vertices) for part in scene.parts[6:9]] == [3, 6, 3]
    assert scene.only("pièce 9").bounds.tolist() == [[9, 0, 0], [9, 1, 1]]
    assert vars(scene.parts[0]).keys() == vars(ts.shapes.cube().scene().parts[0]).keys()
    assert not any(part.transform.flags.writeable for part in scene.parts)
