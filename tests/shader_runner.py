"""Runs exported shaders through OpenGL: on llvmpipe, or on a GPU where EGL finds one."""

import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import moderngl
import numpy as np
import pytest

import toonshade as ts
from toonshade.materials.surface import FIELDS

_FULL_SCREEN = """#version 330
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }
"""
_GLSL_MAIN = """
uniform sampler2D test_inputs;
out vec4 test_output;
#define FIELD(k) texelFetch(test_inputs, ivec2(gl_FragCoord.x, k), 0)
void main() {{ Surface s; {fields} test_output = {call}; }}
"""
_HLSL_MAIN = """
Texture2D test_inputs;
#define FIELD(k) test_inputs.Load(int3(test_pixel.x, k, 0))
float4 main(float4 test_pixel : SV_Position) : SV_Target {{ Surface s; {fields} return {call}; }}
"""


@functools.cache
def context():
    try:
        return moderngl.create_context(standalone=True, backend="egl", require=430)
    except Exception as error:
        pytest.skip(f"no OpenGL 4.3 through EGL: {error}")


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def hlsl_to_glsl(source, stage="frag", entry="main", flags=()):
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "shader.hlsl"), Path(folder, "shader.spv")
        text.write_text(source)
        options = ["-D", "-V", "-Od", "--amb", "--aml", "-S", stage, "-e", entry, *flags]
        tool("glslangValidator", *options, "-o", binary, text)
        plain = "--glsl-emit-ubo-as-plain-uniforms"
        glsl = tool("spirv-cross", "--version", "430", "--no-es", plain, binary)
    return re.sub(r"layout\(binding = \d+\) ", "", glsl)


def upload(pixels, srgb=False, filter="nearest", wrap=("clamp", "clamp")):
    """A texture whose first row is at v = 0. Mirrored wrapping is not among moderngl's settings."""
    pixels = np.asarray(pixels)
    values = pixels / (np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1)
    if srgb:
        values[..., :3] = ts.srgb_to_linear(values[..., :3])
    texture = context().texture(values.shape[1::-1], 4, values.astype("f4").tobytes(), dtype="f4")
    texture.filter = (moderngl.NEAREST if filter == "nearest" else moderngl.LINEAR,) * 2
    if filter == "mipmap":
        texture.build_mipmaps()
    texture.repeat_x, texture.repeat_y = (mode == "repeat" for mode in wrap)
    return texture


def bind(program, values):
    """Sets each uniform of `program` from `values`, which must have it."""
    unit = 0
    for name in program:
        if isinstance(program[name], moderngl.Uniform):
            own = name.split(".")[-1]
            combined = re.match(r"SPIRV_Cross_Combined(\w+?)(sampler_?\1|SPIRV_Cross_Dummy)", own)
            value = values[combined[1] if combined else own.removesuffix("[0]")]
            if isinstance(value, moderngl.Texture):
                value.use(unit := unit + 1)
                program[name].value = unit
            else:
                count = program[name].dimension * program[name].array_length
                program[name].write(np.array(value, "f4").ravel()[:count].tobytes())


def _surface(inputs, ambient):
    fields = {name: field.default for name, field in FIELDS.items()} | {"ambient": ambient} | inputs
    fields["uv2"] = inputs.get("uv2", fields["uv"])
    fields["shade_color"] = inputs.get("shade_color", np.multiply(fields["albedo"], 0.5))
    rows = np.zeros((len(FIELDS), len(inputs["normal"]), 4), np.float32)
    for row, (name, field) in zip(rows, FIELDS.items(), strict=True):
        row[:, : field.width] = np.reshape(fields[name], (-1, field.width))
    return rows


def run(language, material, inputs, constants=False, color_space="linear", call="toonshade(s)"):
    """The (pixels, 4) result of the exported code, for the keywords of Material.shade."""
    gl, gamma = context(), color_space == "gamma"
    source = getattr(ts.export, language)(material, constants, color_space=color_space)
    fields = " ".join(
        f"s.{name} = FIELD({k}).{'xyzw'[: field.width]};"
        for k, (name, field) in enumerate(FIELDS.items())
    )
    if language == "glsl":
        source = f"#version 330\n{source}{_GLSL_MAIN.format(fields=fields, call=call)}"
    else:
        source = hlsl_to_glsl(source + _HLSL_MAIN.format(fields=fields, call=call))
    values = ts.export.uniforms(material, color_space=color_space)
    for name, value in values.items():
        if isinstance(value, ts.Texture):
            decode = value.srgb and not gamma and value.pixels.dtype.kind == "u"
            sampling = value.filter.replace("mipmap", "bilinear"), value.wrap
            values[name] = upload(value.pixels, decode, *sampling)
    count = len(inputs["normal"])
    program = gl.program(vertex_shader=_FULL_SCREEN, fragment_shader=source)
    bind(program, {**values, "test_inputs": upload(_surface(inputs, material.ambient.bind(gamma)))})
    target = gl.framebuffer([gl.texture((count, 1), 4, dtype="f4")])
    target.use()
    gl.enable_only(moderngl.NOTHING)
    gl.vertex_array(program, []).render(vertices=3)
    return np.frombuffer(target.read(components=4, dtype="f4"), np.float32).reshape(count, 4)
