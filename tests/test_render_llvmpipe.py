"""Whole pictures against OpenGL, with a shader and matrices that share nothing with the package."""

import moderngl
import numpy as np
import pytest
import reference as ref
from shader_runner import context
from stage import differing, levels, scene_of

import toonshade as ts

SIZE, LIGHT, AMBIENT, BACKGROUND = (480, 360), (0.5, 0.8, 0.6), 0.25, 0.125
VERTEX = """#version 330
uniform mat4 model, projection;
in vec3 vertex, vertex_normal; in vec2 vertex_uv;
out vec3 position, normal; out vec2 uv;
void main() {
    position = (model * vec4(vertex, 1)).xyz;
    normal = normalize(transpose(inverse(mat3(model))) * vertex_normal);
    uv = vertex_uv;
    gl_Position = projection * vec4(position, 1);
}"""
FRAGMENT = """#version 330
uniform vec4 eye; uniform sampler2D paint;
in vec3 position, normal; in vec2 uv;
out vec4 result;
void main() {{
    vec3 N = normalize(normal), V = normalize(eye.xyz - eye.w * position);
    vec3 L = normalize(vec3{LIGHT});
    vec3 A = texture(paint, uv).rgb;
    float nl = dot(N, L), nh = max(dot(N, normalize(L + V)), 0), lit = smoothstep(0, 0.01, nl);
    result = vec4({formula}, 1);
}}"""
LOOKS = {
    "toon": (
        ts.Toon(0.5, None, 0.9, 12, 1.0, 0.6, 0.25),
        f"A * 0.5 * (lit + {AMBIENT} + 0.9 * smoothstep(0.005, 0.01, pow(nh * lit, 144))"
        " + smoothstep(0.59, 0.61, (1 - dot(N, V)) * pow(max(nl, 0), 0.25)))",
    ),
    "blinn": (
        ts.BlinnPhong(0.7, 0.4, 30),
        f"A * ({AMBIENT} + 0.7 * max(nl, 0)) + 0.4 * pow(nh, 30)",
    ),
}
CAMERAS = {
    "far": ts.Camera((3, 3, 8), fov=35, near=0.5, far=50),
    "clipped": ts.Camera((0.6, 0.2, 1.9), (-0.5, -0.3, 0), (0.2, 1, 0), fov=85, near=0.75, far=5),
    "orthographic": ts.Camera((-4, 3, 6), ortho_height=5, near=0.5, far=50),
}
PIXELS = np.random.default_rng(0).random((16, 16, 4), np.float32)
PARTS = [
    (ts.shapes.knot(), ts.transform(rotate=(10, 20, 0))),
    (ts.shapes.plane(12), ts.transform((0, -1.1, 0))),
    (ts.shapes.cube(1), ts.transform((-1.8, -0.5, 0.3), (20, 30, 0))),
    (ts.shapes.sphere(0.6, 200), ts.transform((1.6, 0, 0), (0, 0, 30), (1, 2, 1))),
]


def projection(camera):
    back = ref.normalize(np.subtract(camera.eye, camera.target))
    right = ref.normalize(np.cross(camera.up, back))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ camera.eye
    near, far = camera.near, camera.far
    if camera.ortho_height:
        y, z, w = 2 / camera.ortho_height, (-2, -far - near), (0, 1)
    else:
        y, z, w = 1 / np.tan(np.radians(camera.fov / 2)), (-far - near, -2 * far * near), (-1, 0)
    lens = np.diag([y * SIZE[1] / SIZE[0], y, 0, 0])
    lens[2:, 2:] = np.divide(z, far - near), w
    return lens @ view, (*back, 0) if camera.ortho_height else (*camera.eye, 1)


def opengl(formula, camera, pixels):
    gl = context()
    fragment = FRAGMENT.format(LIGHT=LIGHT, formula=formula)
    program = gl.program(vertex_shader=VERTEX, fragment_shader=fragment)
    matrix, program["eye"] = projection(camera)
    program["projection"] = matrix.T.ravel()
    texture = gl.texture(pixels.shape[1::-1], 4, pixels.tobytes(), dtype="f4")
    frame = gl.framebuffer(gl.renderbuffer(SIZE, dtype="f4"), gl.depth_renderbuffer(SIZE))
    frame.use()
    texture.use()
    gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    gl.depth_func, gl.front_face, gl.cull_face = "<", "ccw", "back"
    frame.clear(BACKGROUND, BACKGROUND, BACKGROUND, 1)
    for mesh, model in PARTS:
        program["model"] = model.T.ravel()
        vertices = gl.buffer(np.hstack([mesh.vertices, mesh.normals, mesh.uv], dtype="f4"))
        layout = vertices, "3f 3f 2f", "vertex", "vertex_normal", "vertex_uv"
        gl.vertex_array(program, [layout], gl.buffer(mesh.faces)).render()
    gl.enable_only(moderngl.NOTHING)
    light = np.frombuffer(frame.read(components=4, dtype="f4"), "f4").reshape(*SIZE[::-1], 4)
    return np.round(255 * ref.linear_to_srgb(ref.saturate(light[::-1])))


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("pixels", [PIXELS, np.ones((1, 1, 4), "f4")], ids=["textured", "plain"])
def test_under_one_pixel_in_500_differs_from_opengl(look, camera, pixels):
    (material, formula), camera = LOOKS[look], CAMERAS[camera]
    scene = scene_of(*[(mesh, None, model) for mesh, model in PARTS])
    scene = scene.with_paint(texture=ts.Texture(pixels, filter="bilinear"))
    options = {"light": LIGHT, "ambient": AMBIENT, "background": BACKGROUND, "shadows": False}
    ours = levels(scene, material, size=SIZE, camera=camera, **options)
    assert len(np.unique(ours)) > 50
    assert differing(ours, opengl(formula, camera, pixels)) < 0.002
