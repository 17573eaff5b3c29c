"""PLY, STL and FBX."""

import struct

import numpy as np
import pytest
from model_fixtures import (
    BLUE,
    CORNERS,
    QUAD,
    QUAD_FACES,
    RED,
    UPRIGHT,
    areas,
    encoded,
    quarters,
    shot,
    triangles,
    write_fbx,
)
from numpy.testing import assert_allclose, assert_array_equal

import toonshade as ts

ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
XYZ = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
SAVES = [
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("latin-1"),
    lambda text: text.upper().encode(),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace(" ", " \t").replace("\n", " \n\n" + " " * 40).encode(),
    lambda text: text.rstrip().encode(),
]


def ply(form, header, rows):
    """`rows` are pairs of a struct format and its values."""
    head = f"ply\nformat {form} 1.0\ncomment é\n{header}end_header\n".encode()
    if form == "ascii":
        return head + "".join(" ".join(map(str, row)) + "\n" for _, row in rows).encode()
    return head + b"".join(struct.pack(ORDERS[form] + code, *row) for code, row in rows)


def mixed_ply(form):
    """A quad and two triangles, with properties on both sides of the list."""
    header = XYZ + "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    header += "element face 3\nproperty short flags\nproperty list uchar int vertex_indices\n"
    header += "property double quality\nelement edge 1\nproperty int a\n"
    rows = [("3f3B", (*point, 255, 128, 0)) for point in QUAD.tolist()]
    faces = [(0, 1, 2), (0, 1, 2, 3), (0, 2, 3)]
    rows += [(f"hB{len(face)}id", (7, len(face), *face, 0.5)) for face in faces]
    return ply(form, header, [*rows, ("i", (1,))])


def painted_ply():
    """A red and a blue triangle."""
    header = XYZ + "element face 2\nproperty list uchar int vertex_indices\n"
    header += "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    faces = [
        ("B3i3B", (3, *face, *color)) for face, color in zip(QUAD_FACES, (RED, BLUE), strict=True)
    ]
    return ply("binary_little_endian", header, [("3f", point) for point in QUAD] + faces)


def text_stl(*names):
    corners = ["".join(f"vertex {x:e} {y} {z}\n" for x, y, z in face) for face in QUAD[QUAD_FACES]]
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{c}endloop\nendfacet\n" for c in corners)
    return "".join(f"solid {name}\n{facets}endsolid {name}\n" for name in names)


def binary_stl():
    facets = [bytes(12) + face.tobytes() + bytes(2) for face in QUAD[QUAD_FACES]]
    return b"solid, says the header".ljust(80) + struct.pack("<I", 2) + b"".join(facets)


@pytest.fixture
def load(tmp_path):
    def load(name, data):
        (tmp_path / name).write_bytes(data)
        return ts.load(tmp_path / name)

    (tmp_path / "paint.png").write_bytes(encoded(CORNERS))
    return load


@pytest.mark.parametrize("form", ORDERS)
def test_ply_with_mixed_polygons(load, form):
    scene = load("a.ply", mixed_ply(form))
    assert areas(scene).tolist() == [2, 2, 2, 2]
    assert quarters(scene, None) == [(255, 128, 0)] * 4


@pytest.mark.parametrize("form", ORDERS)
@pytest.mark.parametrize(
    ("names", "code"), [("zxy", "fff"), ("xwyz", "ffff"), ("xyz", "fdf"), ("xyz", "hhh")]
)
def test_ply_coordinates_in_any_order_and_type(load, form, names, code):
    kinds = {"f": "float", "d": "double", "h": "short"}
    header = "".join(f"property {kinds[c]} {name}\n" for c, name in zip(code, names, strict=True))
    header += "element face 2\nproperty list uchar int vertex_indices\n"
    rows = [(code, [int((*point, 9)["xyzw".index(name)]) for name in names]) for point in QUAD]
    rows += [("B3i", (3, *face)) for face in QUAD_FACES]
    scene = load("a.ply", ply(form, "element vertex 4\n" + header, rows))
    assert_array_equal(triangles(scene), QUAD[QUAD_FACES])


@pytest.mark.parametrize("save", SAVES)
def test_text_however_it_is_saved(load, save):
    assert areas(load("a.ply", save(mixed_ply("ascii").decode()))).tolist() == [2, 2, 2, 2]
    scene = load("a.stl", save(text_stl(*"éabcde")))
    assert [part.name.lower() for part in scene.parts] == list("éabcde")
    assert_array_equal(triangles(scene)[:2], QUAD[QUAD_FACES])


def test_binary_ply_with_a_windows_header(load):
    head, mark, body = mixed_ply("binary_little_endian").partition(b"end_header\n")
    assert load("a.ply", (head + mark).replace(b"\n", b"\r\n") + body).triangle_count == 4


@pytest.mark.parametrize("form", ORDERS)
@pytest.mark.parametrize("on_faces", [False, True])
def test_textured_ply(load, form, on_faces):
    uv, faces = QUAD[:, :2] / 2 + 0.5, "element face 1\nproperty list uchar uint vertex_index\n"
    if on_faces:
        header = XYZ + faces + "property list uchar float texcoord\n"
        rows = [("3f", p) for p in QUAD] + [("B4IB8f", (4, 0, 1, 2, 3, 8, *uv.ravel()))]
    else:
        header = XYZ + "property float s\nproperty float t\n" + faces
        rows = [("5f", p) for p in np.hstack([QUAD, uv])] + [("B4I", (4, 0, 1, 2, 3))]
    scene = load("a.ply", ply(form, "comment TextureFile Paint.png\n" + header, rows))
    assert quarters(scene, None) == UPRIGHT


def test_ply_face_colours_and_strips(load):
    assert quarters(load("a.ply", painted_ply()))[::3] == [BLUE, RED]
    points = [("", point) for point in QUAD]
    header = XYZ + "element face 2\nproperty list uchar int vertex_indices\n"
    header += "property float red\nproperty float green\nproperty float blue\n"
    faces = [("", (3, 0, 1, 2, 1, 0, 0)), ("", (3, 0, 2, 3, 0, 0, 1))]
    assert quarters(load("a.ply", ply("ascii", header, points + faces)))[::3] == [BLUE, RED]
    white = XYZ + "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    rows = [("", (*point, 255, 255, 255)) for point in QUAD] + faces
    assert quarters(load("a.ply", ply("ascii", header.replace(XYZ, white), rows)))[3] == RED
    header = XYZ + "element tristrips 1\nproperty list int int vertex_indices\n"
    strips = [("", (8, 0, 1, 3, 2, -1, 0, 1, 2))]
    assert areas(load("a.ply", ply("ascii", header, points + strips))).tolist() == [2, 2, 2]


def test_binary_stl_whose_header_says_solid(load):
    for data in (binary_stl(), binary_stl() + b"\n"):
        assert_array_equal(triangles(load("a.stl", data)), QUAD[QUAD_FACES])


def test_an_stl_is_smooth_though_its_triangles_share_no_vertex(load):
    sphere = ts.shapes.sphere()
    facets = np.zeros(len(sphere.faces), [("n", "3f4"), ("v", "(3,3)f4"), ("x", "u2")])
    facets["v"] = sphere.vertices[sphere.faces]
    scene = load("a.stl", bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes())
    found, expected = (ts.rasterize(subject, size=64).normal for subject in (scene, sphere))
    assert abs(found - expected).mean() < 1e-3


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ply", mixed_ply("ascii")[:-12], "truncated"),
        ("a.ply", mixed_ply("binary_big_endian")[:-12], "truncated"),
        ("a.ply", mixed_ply("ascii") + b"1 2 3", "more numbers than its header"),
        ("a.ply", mixed_ply("ascii").replace(b"vertex 4", b"vertex 4000000000000"), "truncated"),
        ("a.ply", mixed_ply("ascii").replace(b"3 0 2 3", b"3 0 2 4"), "out of range"),
        ("a.ply", mixed_ply("ascii").replace(b"short", b"tiny"), "'property tiny flags'"),
        ("a.ply", ply("ascii", XYZ, [("", point) for point in QUAD]), "no triangles"),
        ("a.stl", binary_stl()[:-1], "truncated"),
        ("a.stl", bytes(80) + b"\xff" * 4, "4,294,967,295 triangles"),
        ("a.stl", text_stl("a").encode()[:-30], "truncated"),
        ("a.stl", text_stl("a").replace("vertex", "#", 1).encode(), "line 2, .* three vertices"),
        ("a.stl", text_stl("a").encode("utf-16"), "UTF-16"),
        ("a.fbx", b"Kaydara FBX Binary  \0\x1a\0" + bytes(range(30)), "truncated, damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors(load, name, data, cause):
    with pytest.raises(ts.FormatError, match=f"{name}: .*{cause}"):
        load(name, data)


@pytest.mark.parametrize("up_axis", [1, 2])
def test_fbx_is_in_metres_upright_and_finds_its_texture_by_name(load, tmp_path, up_axis):
    scene = ts.load(write_fbx(tmp_path / "a.fbx", up_axis=up_axis))
    assert [(part.name, part.material_name) for part in scene.parts] == [("Card", "Ink")]
    assert_allclose(triangles(scene), QUAD[QUAD_FACES], atol=1e-9)
    assert quarters(scene, None) == UPRIGHT


@pytest.mark.parametrize(("factor", "alpha"), [(0.6, 102), (1, 255)])
def test_fbx_colour_and_transparency(tmp_path, factor, alpha):
    extra = f'P: "TransparencyFactor", "Number", "", "A",{factor}\n'
    extra += 'P: "TransparentColor", "Color", "", "A",1,1,1'
    scene = ts.load(write_fbx(tmp_path / "a.fbx", texture="", extra=extra))
    assert_allclose(scene.parts[0].paint.color, (0.5, 0.25, 0), atol=1e-6)
    assert shot(scene)[16, 16, 3] == alpha


@pytest.mark.parametrize(
    ("joint", "width", "normal"),
    [
        (None, 1, (3, 0, 4)),
        ("1,1,1", 1, (3, 0, 4)),
        ("3,1,1", 3, (1, 0, 4)),
        ("-1,1,1", 1, (-3, 0, 4)),
    ],
)
def test_a_skinned_fbx_keeps_its_authored_normals(tmp_path, joint, width, normal):
    scene = ts.load(write_fbx(tmp_path / "a.fbx", texture="", joint=joint))
    assert_allclose(areas(scene), [2 * width] * 2)
    assert_allclose(ts.rasterize(scene, size=16).normal[8, 8], ts.normalize(normal), atol=1e-6)


def test_coloured_faces_without_corners_are_no_triangles(tmp_path):
    header = "ply\nformat ascii 1.0\nelement vertex 1\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element face 1\nproperty list uchar int vertex_indices\n"
    header += "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
    (tmp_path / "a.ply").write_text(header + "end_header\n0 0 0\n0 9 9 9\n")
    with pytest.raises(ts.FormatError, match="no triangles"):
        ts.load(tmp_path / "a.ply")
