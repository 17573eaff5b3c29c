"""A scene drawn with OpenGL on Mesa's llvmpipe, as its users would: everything uploaded ahead, one
shader for each material, and RGBA8 targets, which are its quickest."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

import moderngl
import numpy as np

import toonshade as ts

_VERTEX = """#version 330
uniform mat4 to_clip, to_shadow; uniform float inflate;
in vec3 vertex, vertex_normal; in vec2 vertex_uv;
out vec3 position, normal, shadow_point; out vec2 uv;
void main() {
    position = vertex + vertex_normal * inflate;
    normal = vertex_normal;
    uv = vertex_uv;
    shadow_point = (to_shadow * vec4(position, 1)).xyz * 0.5 + 0.5;
    gl_Position = to_clip * vec4(position, 1);
}"""
_FRAGMENT = """#version 330
uniform vec3 eye, L; uniform sampler2D paint, shade_paint; uniform sampler2DShadow shadow_map;
uniform float texel;
in vec3 position, normal, shadow_point; in vec2 uv;
out vec4 result;
float tap(float x, float y) {{ return texture(shadow_map, shadow_point + vec3(x, y, -3) * texel); }}
void main() {{
    vec4 A = {albedo};
    {cutout}
    vec3 N = normalize({normal}), V = normalize(eye - position);
    float nl = dot(N, L), w = {shadow};
    float lit = smoothstep(0, 0.01, nl * w);
    vec3 c = {color};
    result = vec4(mix(12.92 * c, 1.055 * pow(c, vec3(1 / 2.4)) - 0.055, step(0.0031308, c)), A.a);
}}"""
_SHADOW = "(tap(-.5, -.5) + tap(.5, -.5) + tap(-.5, .5) + tap(.5, .5)) / 4"
_SRGB8_ALPHA8 = 0x8C43


@cache
def context() -> moderngl.Context:
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    gl = moderngl.create_context(standalone=True, backend="egl")
    assert "llvmpipe" in gl.info["GL_RENDERER"]
    gl.gc_mode = "auto"
    return gl


def _vec(color: Any) -> str:
    return f"vec3{tuple(color)}"


def _formula(look: ts.Material) -> str:
    """Toon in full, or the core of MToon: its two paints, without matcap, rim or emission."""
    p, ambient = look.params, _vec(look.ambient)
    if look.kind is ts.Toon:
        spot = f"pow(max(dot(N, normalize(L + V)) * lit, 0), {p['glossiness'] ** 2})"
        rim = f"(1 - dot(N, V)) * pow(max(nl, 0), {p['rim_threshold']}) - {p['rim_amount']}"
        light = f"lit + smoothstep(0.005, 0.01, {spot}) + smoothstep(-0.01, 0.01, {rim})"
        return f"A.rgb * {_vec(p['color'])} * ({light} + {ambient})"
    toony, shift = min(p["shading_toony"], 0.999), p["shading_shift"]
    k = f"clamp((nl + {shift + 1 - toony}) / {2 * (1 - toony)}, 0, 1) * w"
    shade = f"{_vec(p['shade_color'])} * texture(shade_paint, uv).rgb"
    return f"mix({shade}, A.rgb, {k}) + A.rgb * {ambient}"


def _view(camera: ts.Camera, aspect: float, reach: float) -> Any:
    view = np.eye(4)
    view[:3, :3] = camera.axes()
    view[:3, 3] = -view[:3, :3] @ camera.eye
    near, far = camera.distance - reach, camera.distance + reach
    if camera.ortho_height:
        y, z, w = 2 / camera.ortho_height, (-2, -far - near), (0, 1)
    else:
        y, z, w = 1 / np.tan(np.radians(camera.fov / 2)), (-far - near, -2 * far * near), (-1, 0)
    lens = np.diag([y / aspect, -y, 0, 0])  # upside down, so that rows are read from the top
    lens[2:, 2:] = np.divide(z, far - near), w
    return (lens @ view).T.ravel()


class _Draws:
    """The uploaded parts of a scene, and the draw calls for them."""

    def __init__(self, uniforms: dict[str, Any]) -> None:
        self.gl, self.uniforms = context(), uniforms
        self.uploaded: dict[int, Any] = {}

    def _texture(self, texture: ts.Texture | None) -> Any:
        if id(texture) not in self.uploaded:
            pixels = np.full((1, 1, 4), 255, np.uint8) if texture is None else texture.pixels
            size = pixels.shape[1::-1]
            uploaded = self.gl.texture(size, 4, pixels.tobytes(), internal_format=_SRGB8_ALPHA8)
            uploaded.build_mipmaps()
            self.uploaded[id(texture)] = uploaded
        return self.uploaded[id(texture)]

    def call(
        self, part: ts.Part, color: str | None, shadow: str, **uniforms: Any
    ) -> Callable[[], None]:
        """Without a colour, it draws depth alone."""
        gl, mesh, paint, options = self.gl, part.mesh, part.paint, part.options
        albedo = f"vec4({_vec(paint.color)}, {paint.alpha})"
        cutoff = options.alpha_cutoff or (0.5 if options.blended and not color else 0)
        fragment = _FRAGMENT.format(
            albedo=albedo + (" * texture(paint, uv)" if paint.texture else ""),
            cutout=f"if (A.a < {cutoff}) discard;" if cutoff else "",
            normal="gl_FrontFacing ? normal : -normal" if options.double_sided else "normal",
            shadow=shadow,
            color=color or "vec3(0)",
        )
        if not color and not cutoff:
            fragment = "#version 330\nvoid main() {}"
        program = gl.program(vertex_shader=_VERTEX, fragment_shader=fragment)
        for name, value in {**self.uniforms, **uniforms}.items():
            if name in set(program):
                program[name] = value
        if id(part) not in self.uploaded:
            turn, move = part.transform[:3, :3].T, part.transform[:3, 3]
            columns = mesh.vertices @ turn + move, ts.normalize(mesh.normals @ turn), mesh.uv
            self.uploaded[id(part)] = (
                [gl.buffer(np.ascontiguousarray(c, "f4")) for c in columns],
                gl.buffer(mesh.faces),
            )
        buffers, faces = self.uploaded[id(part)]
        layout = zip(
            buffers, ("3f", "3f", "2f"), ("vertex", "vertex_normal", "vertex_uv"), strict=True
        )
        array = gl.vertex_array(program, [x for x in layout if x[2] in set(program)], faces)
        textures = self._texture(paint.texture), self._texture(paint.shade_texture)
        hull = uniforms.get("inflate", 0) > 0
        flags = moderngl.DEPTH_TEST | (moderngl.BLEND if options.blended and color else 0)
        flags |= 0 if options.double_sided and not hull else moderngl.CULL_FACE

        def draw() -> None:
            for unit, texture in enumerate(textures):
                texture.use(unit)
            gl.enable_only(flags)
            gl.cull_face = "front" if hull else "back"
            gl.fbo.depth_mask = options.writes_depth or not color
            array.render()

        return draw


def prepare(
    scene: ts.Scene,
    camera: ts.Camera,
    light: Any,
    size: tuple[int, int],
    samples: int,
    shadows: bool,
) -> Callable[[], Any]:
    """A function that draws the scene, with its own looks and world-space outlines, over black."""
    gl, (low, high) = context(), scene.bounds
    centre, reach = (low + high) / 2, float(np.linalg.norm(high - low)) / 2
    span = float((high - low).max()) * 1.05
    pixel = 2 * camera.distance * np.tan(np.radians(camera.fov / 2)) / size[1]
    side = int(span / pixel)  # texels as large as pixels, like ours
    sun = _view(
        ts.Camera(centre + 2 * reach * np.array(light), centre, ortho_height=span), 1, reach
    )
    to_clip = _view(camera, size[0] / size[1], reach)
    draws = _Draws(
        {
            "to_clip": to_clip,
            "to_shadow": sun,
            "eye": camera.eye,
            "L": light,
            "texel": 1 / side,
            "shade_paint": 1,
            "shadow_map": 2,
        }
    )
    casters, surfaces = [], []
    for part in sorted(scene.parts, key=lambda part: part.options.draw_order):
        formula, outline = _formula(part.material), part.options.outline
        shadow = _SHADOW if shadows and part.receive_shadow else "1"
        casters += [draws.call(part, None, "1", to_clip=sun)] if shadows else []
        surfaces.append(draws.call(part, formula, shadow))
        if outline and outline.width:
            color = _vec(outline.color or part.material.params["outline_color"])
            surfaces.append(draws.call(part, color, "1", inflate=outline.width))

    depth = gl.depth_texture((side, side))
    shadow_frame = gl.framebuffer(depth_attachment=depth)
    count = samples if samples > 1 else 0
    frame = gl.framebuffer(
        gl.renderbuffer(size, samples=count), gl.depth_renderbuffer(size, samples=count)
    )
    resolved = gl.framebuffer(gl.renderbuffer(size)) if count else frame
    pixels = np.empty((size[1], size[0], 4), np.uint8)

    def run() -> Any:
        gl.front_face = "cw"
        for target, calls in ((shadow_frame, casters), (frame, surfaces)):
            if calls:
                target.use()
                target.depth_mask = True
                target.clear(0, 0, 0, 1)
            for call in calls:
                call()
            depth.use(2)
        if count:
            gl.copy_framebuffer(resolved, frame)
        resolved.read_into(pixels, components=4)
        return pixels

    return run
