"""Draws exported Unity assets through OpenGL, by Unity's conventions and with stand-in includes.

It reads only the files: the .mat, the .shader and the textures that their GUIDs lead to.
"""

import functools
import re
from pathlib import Path

import moderngl
import numpy as np
import yaml
from shader_runner import bind, context, hlsl_to_glsl, upload

import toonshade as ts
from toonshade.values.image_files import read_image

INCLUDES = Path(__file__).parent / "unity_includes"
MIRROR = np.diag([-1.0, 1, 1, 1])
URP_ORDER = ["SRPDefaultUnlit", "UniversalForward", "UniversalForwardOnly"]
FACTORS = {
    "One": moderngl.ONE,
    "Zero": moderngl.ZERO,
    "SrcAlpha": moderngl.SRC_ALPHA,
    "OneMinusSrcAlpha": moderngl.ONE_MINUS_SRC_ALPHA,
    "DstColor": moderngl.DST_COLOR,
    "OneMinusDstColor": moderngl.ONE_MINUS_DST_COLOR,
}


def read_yaml(path):
    return yaml.safe_load(Path(path).read_text("utf-8").replace(" !u!21 &2100000", ""))


@functools.cache
def _compiled(source, stage, entry, keywords, includes):
    flags = [*(f"-I{folder}" for folder in includes), *(f"-D{word}" for word in keywords)]
    return hlsl_to_glsl(source, stage, entry, flags)


class Pass:
    def __init__(self, text, shared):
        self.state, program = re.split(r"(?:CG|HLSL)PROGRAM", text)
        self.source = shared + re.split(r"END(?:CG|HLSL)", program)[0]
        self.name, self.mode = (
            self.setting("Name", '"(.+)"'),
            self.setting('"LightMode" =', '"(.+)"'),
        )

    def setting(self, key, pattern="(.+)"):
        match = re.search(f"{key} {pattern}", self.state)
        return match and match[1]

    def compile(self, keywords, includes=(INCLUDES,)):
        """The GLSL of both stages. Like Unity, it defines only the keywords that the pass has."""
        pragmas = " ".join(re.findall("#pragma .*", self.source)).split()
        pragmas += [
            "UNITY_COLORSPACE_GAMMA",
            *["SHADOWS_SCREEN"] * ("multi_compile_fwdbase" in pragmas),
        ]
        defined = tuple(word for word in keywords if word in pragmas)
        defined += ("SHADOWS_DEPTH",) * ("multi_compile_shadowcaster" in pragmas)
        return [
            _compiled(self.source, stage[:4], pragmas[pragmas.index(stage) + 1], defined, includes)
            for stage in ("vertex", "fragment")
        ]


class Material:
    def __init__(self, path):
        self.data = read_yaml(path)["Material"]
        metas = Path(path).parent.glob("*.meta")
        self.files = {re.search("guid: (.+)", x.read_text())[1]: x.with_suffix("") for x in metas}
        self.text = self.files[self.data["m_Shader"]["guid"]].read_text("ascii")
        shared = re.search(r"(?:CG|HLSL)INCLUDE(.*?)END(?:CG|HLSL)", self.text, re.S)[1]
        self.passes = [Pass(text, shared) for text in re.split(r"\n +Pass\n", self.text)[1:]]
        self.properties = dict(re.findall(r'^ +(?=.*?(\w+) \(")(.*) = ', self.text, re.M))
        self.keywords = (self.data["m_ShaderKeywords"] or "").split()

    def saved(self, kind):
        return {k: v for item in self.data["m_SavedProperties"][kind] for k, v in item.items()}

    def values(self, gamma):
        values = self.saved("m_Floats")
        for name, color in self.saved("m_Colors").items():
            values[name], line = np.array([*color.values()], float), self.properties[name]
            if "Color)" in line and "[HDR]" not in line and not gamma:
                values[name][:3] = ts.srgb_to_linear(values[name][:3])
        for name, slot in self.saved("m_TexEnvs").items():
            values[f"{name}_ST"] = [*slot["m_Scale"].values(), *slot["m_Offset"].values()]
            guid = slot["m_Texture"].get("guid")
            values[name] = (
                _imported(self.files[guid], gamma) if guid else upload(np.ones((1, 1, 4)))
            )
        return values

    def camera_passes(self):
        if "UniversalPipeline" not in self.text:
            return [x for x in self.passes if x.mode == "ForwardBase"]
        firsts = [next((x for x in self.passes if x.mode == mode), None) for mode in URP_ORDER]
        return list(filter(None, firsts))


def _imported(path, gamma):
    importer = read_yaml(f"{path}.meta")["TextureImporter"]
    pixels, sampling = read_image(path)[::-1], importer["textureSettings"]
    if importer["textureType"] == 1:
        pixels = pixels[..., [2, 1, 2, 0]]
    return upload(
        pixels,
        importer["mipmaps"]["sRGBTexture"] and not gamma,
        ["nearest", "bilinear", "mipmap"][sampling["filterMode"]],
        [["repeat", "clamp", "mirror"][sampling[axis]] for axis in ("wrapU", "wrapV")],
    )


def _imported_mesh(mesh):
    """Left-handed, clockwise and with v upward, in the order of the shader's Attributes."""
    count = len(mesh.vertices)

    def given(array, *default):
        return np.tile(default, (count, 1)) if array is None else array

    uv = given(mesh.uv, 0, 0)
    return [
        np.c_[mesh.vertices * (-1, 1, 1), np.ones(count)],
        mesh.normals * (-1, 1, 1),
        given(mesh.tangents, 1, 0, 0, 0) * (-1, 1, 1, -1),
        uv * (1, -1) + (0, 1),
        (uv if mesh.uv2 is None else mesh.uv2) * (1, -1) + (0, 1),
        given(mesh.colors, 1, 1, 1, 1),
    ], mesh.faces[:, ::-1]


def _camera(camera, size):
    eye, target = (np.multiply(point, (-1, 1, 1)) for point in (camera.eye, camera.target))
    forward = ts.normalize(target - eye)
    right = ts.normalize(np.cross((0, 1, 0), forward))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(forward, right), -forward
    view[:3, 3] = -view[:3, :3] @ eye
    near, far = np.linalg.norm(target - eye) * np.array([0.1, 4])
    if camera.ortho_height:
        projection = np.diag([2 / camera.ortho_height] * 2 + [-2 / (far - near), 1])
        projection[2, 3] = -(far + near) / (far - near)
    else:
        projection = np.diag([1 / np.tan(np.radians(camera.fov) / 2)] * 2 + [0, 0])
        projection[2:, 2:] = [-(far + near) / (far - near), -2 * far * near / (far - near)], [-1, 0]
    return {
        "test_view": view,
        "test_projection": projection,
        "_WorldSpaceCameraPos": eye,
        "_ScreenParams": (size, size, 0, 0),
        "unity_OrthoParams": (0, 0, 0, bool(camera.ortho_height)),
    }


def _draw(own, keywords, values, mesh, mirrored, target):
    gl = context()
    vertex, fragment = own.compile(keywords)
    fragment = re.sub(r"\b_(\d+)\b", r"_f\1", fragment)  # the stages' numbered names would clash
    program = gl.program(vertex_shader=vertex, fragment_shader=fragment)
    bind(program, values)
    arrays, faces = mesh
    attributes = [
        program[name] for name in program if isinstance(program[name], moderngl.Attribute)
    ]
    content = [
        (gl.buffer(arrays[x.location].astype("f4").tobytes()), f"{x.dimension}f", x.name)
        for x in attributes
    ]
    cull = own.setting("Cull").replace("[_Cull]", ["Off", "Front", "Back"][values["_Cull"]])
    blend = own.setting("Blend")
    gl.enable_only(
        moderngl.DEPTH_TEST | moderngl.CULL_FACE * (cull != "Off") | moderngl.BLEND * bool(blend)
    )
    gl.depth_func, gl.front_face = "<=", "ccw" if mirrored else "cw"
    gl.cull_face = "front" if cull == "Front" else "back"
    if blend:
        gl.blend_func = tuple(FACTORS[word] for word in re.findall(r"\w+", blend))
    target.depth_mask = own.setting("ZWrite") == "On"
    target.color_mask = (own.setting("ColorMask") != "0",) * 4
    target.use()
    gl.vertex_array(program, content, gl.buffer(faces.astype("i4").tobytes())).render()


def play(
    parts,
    mats,
    *,
    camera,
    light,
    ambient,
    background,
    size,
    light_color=(1.0, 1.0, 1.0),
    time=0,
    color_space="linear",
    shadow_plane=(0, 0, 0, 1),
    only=None,
    depth=False,
):
    """The (size, size, 4) floats that Unity would draw, with the arguments of ts.render. All that
    is behind `shadow_plane` is in shadow. `only` names one pass to draw in place of the camera's,
    and `depth` asks for the depth buffer."""
    gl, gamma = context(), color_space == "gamma"
    direction = [*ts.normalize(np.multiply(light, (-1.0, 1, 1))), 0]
    world = {
        **_camera(camera, size),
        **dict.fromkeys(
            ["_WorldSpaceLightPos0", "_MainLightPosition", "_LightDirection"], direction
        ),
        **dict.fromkeys(["_LightColor0", "_MainLightColor"], (*light_color, 1)),
        "test_ambient": (*ambient, 1),
        "test_shadow_plane": np.multiply(shadow_plane, (-1, 1, 1, 1)),
        **dict.fromkeys(["_LightPosition", "_SpecColor"], (0, 0, 0, 0)),
        "unity_LightShadowBias": (0.01, 1, 0, 0),
        "_Time": np.multiply(time, (1 / 20, 1, 2, 3)),
    }
    keywords = ["SHADOWS_SCREEN", "_MAIN_LIGHT_SHADOWS", *["UNITY_COLORSPACE_GAMMA"] * gamma]
    target = gl.framebuffer(
        [gl.texture((size, size), 4, dtype="f4")], gl.depth_texture((size, size))
    )
    target.clear(*background, 1)
    pairs = zip(parts, map(Material, mats), strict=True)
    for part, material in sorted(pairs, key=lambda pair: pair[1].data["m_CustomRenderQueue"]):
        model = MIRROR @ np.array(part.transform) @ MIRROR
        mirrored = np.linalg.det(model) < 0
        values = world | material.values(gamma)
        values.update(test_model=model, test_normal_matrix=np.linalg.inv(model).T)
        values["unity_WorldTransformParams"] = (0, 0, 0, -1 if mirrored else 1)
        for own in [x for x in material.passes if x.name == only] or material.camera_passes():
            _draw(
                own,
                material.keywords + keywords,
                values,
                _imported_mesh(part.mesh),
                mirrored,
                target,
            )
    if depth:
        return np.frombuffer(target.depth_attachment.read(), np.float32).reshape(size, size)[::-1]
    pixels = np.frombuffer(target.read(components=4, dtype="f4"), np.float32)
    return pixels.reshape(size, size, 4)[::-1]
