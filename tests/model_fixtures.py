"""Small model files, written by the tests that read them."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
import PIL.Image

import toonshade as ts

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

QUAD = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
QUAD_UV = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)
QUAD_FACES = np.array([(0, 1, 2), (0, 2, 3)], np.uint16)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
UPRIGHT = [RED, GREEN, BLUE, WHITE]
CORNERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(8, 0).repeat(8, 1)


def encoded(pixels, kind="PNG", **options):
    stream = io.BytesIO()
    PIL.Image.fromarray(np.asarray(pixels, np.uint8)).save(stream, kind, **options)
    return stream.getvalue()


class Gltf:
    """Builds a glTF document in `json`, with one buffer. Each method returns the new index."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = b""

    def add(self, kind, **entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, **more):
        array = np.asarray(values, getattr(values, "dtype", np.float32))
        array = array.reshape(len(array), -1)
        return self.add(
            "accessors",
            bufferView=self.view(array.tobytes()),
            componentType=COMPONENTS[array.dtype.str[1:]],
            type=TYPES[array.shape[1]],
            count=len(array),
            **more,
        )

    def texture(self, pixels, **sampler):
        image = self.add("images", bufferView=self.view(encoded(pixels)), mimeType="image/png")
        more = {"sampler": self.add("samplers", **sampler)} if sampler else {}
        return self.add("textures", source=image, **more)

    def mesh(self, vertices=QUAD, faces=QUAD_FACES, **more):
        """Upper-case keywords are attributes, and others go to the primitive. Vertices and
        attributes are values, or the index of an accessor."""
        given = {"POSITION": vertices, **{k: more.pop(k) for k in list(more) if k.isupper()}}
        attributes = {k: v if isinstance(v, int) else self.accessor(v) for k, v in given.items()}
        if faces is not None:
            more["indices"] = self.accessor(np.ravel(faces))
        return self.add("meshes", primitives=[{"attributes": attributes, **more}])

    def node(self, **entry):
        """A root of the scene."""
        self.json["scenes"][0]["nodes"].append(self.add("nodes", **entry))
        return len(self.json["nodes"]) - 1

    def quad(self, **material):
        index = self.add("materials", **material)
        return self.node(mesh=self.mesh(TEXCOORD_0=QUAD_UV, material=index))

    def save(self, path):
        """Writes text with a data URI for the suffix .gltf, and otherwise a GLB."""
        path, buffer = Path(path), {"byteLength": len(self.binary)}
        if path.suffix == ".gltf":
            payload = base64.b64encode(self.binary).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{payload}"
        text = json.dumps({"buffers": [buffer], **self.json}).encode()
        if path.suffix != ".gltf":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


FRONT = ts.Camera((0, 0, 5), ortho_height=2)
"""Sees exactly QUAD."""


def shot(scene, material=None, **options):
    """RGBA from the front, lit from the front, over a clear background."""
    settings = {"size": 32, "camera": FRONT, "light": (0, 0, 1), "background": None, **options}
    return np.asarray(ts.render(scene, material, **settings))


def quarters(scene, material=ts.Unlit, **options):
    """The colours in the middle of the top left, top right, bottom left and bottom right."""
    pixels = shot(scene, material, **options)[8::16, 8::16, :3]
    return [tuple(pixel) for pixel in pixels.reshape(4, 3).tolist()]


def triangles(scene):
    """(N, 3, 3) corners in world space."""
    return np.concatenate(
        [
            (p.mesh.vertices @ p.transform[:3, :3].T + p.transform[:3, 3])[p.mesh.faces]
            for p in scene.parts
        ]
    )


def areas(scene):
    """Each triangle's area as seen from +Z, which is negative from behind."""
    a, b, c = triangles(scene).swapaxes(0, 1)
    return np.cross(b - a, c - a)[:, 2] / 2


def dome_map(green=1):
    """The tangent-space normals of a dome, as bytes."""
    normals = ts.ball(64).normal.copy()
    normals[~normals.any(axis=-1)] = 0, 0, 1
    return np.round((normals * (1, green, 1) + 1) * 127.5).astype(np.uint8)


def lit_on_top(scene):
    pixels = shot(scene, ts.Phong(specular=0.0), light=(0, 1, 0.2)).astype(int)
    return pixels[6, 16, 0] > pixels[26, 16, 0] + 60


def write_fbx(path, texture="C:\\art\\paint.png", up_axis=1, extra="", joint=None):
    """A text FBX of QUAD in centimetres, named Card, in a material named Ink. Its normals lean
    toward +X. `joint` is the scale of a joint that it is skinned to."""
    skin = f"""Model: 5, "Model::Joint", "LimbNode" {{
        Properties70: {{
            P: "Lcl Scaling", "Lcl Scaling", "", "A",{joint}
        }}
    }}
    Deformer: 6, "Deformer::Skin", "Skin" {{
    }}
    Deformer: 7, "SubDeformer::Joint", "Cluster" {{
        Indexes: *4 {{ a: 0,1,2,3 }}
        Weights: *4 {{ a: 1,1,1,1 }}
        Transform: *16 {{ a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }}
        TransformLink: *16 {{ a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }}
    }}"""
    links = "\n".join(f'C: "OO",{pair}' for pair in ("5,0", "6,1", "7,6", "5,7"))
    front = 2 if up_axis == 1 else 1
    points = QUAD * 100 if up_axis == 1 else QUAD[:, [0, 2, 1]] * 100
    Path(path).write_text(
        f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
    FBXVersion: 7400
}}
GlobalSettings: {{
    Properties70: {{
        P: "UpAxis", "int", "Integer", "",{up_axis}
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",{front}
        P: "FrontAxisSign", "int", "Integer", "",{1 if up_axis == 1 else -1}
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }}
}}
Objects: {{
    Geometry: 1, "Geometry::Card", "Mesh" {{
        Vertices: *12 {{ a: {",".join(map(str, points.ravel()))} }}
        PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
        LayerElementNormal: 0 {{
            MappingInformationType: "AllSame"
            ReferenceInformationType: "Direct"
            Normals: *3 {{ a: {"0.6,0,0.8" if up_axis == 1 else "0.6,-0.8,0"} }}
        }}
        LayerElementUV: 0 {{
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 {{ a: 0,0,1,0,1,1,0,1 }}
        }}
    }}
    Model: 2, "Model::Card", "Mesh" {{
    }}
    Material: 3, "Material::Ink", "" {{
        ShadingModel: "lambert"
        Properties70: {{
            P: "DiffuseColor", "Color", "", "A",0.5,0.25,0
            {extra}
        }}
    }}
    Texture: 4, "Texture::paint", "" {{
        FileName: "{texture}"
        RelativeFilename: "{texture}"
    }}
    {skin if joint else ""}
}}
Connections: {{
    {links if joint else ""}
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    {'C: "OP",4,3, "DiffuseColor"' if texture else ""}
}}
""",
        encoding="utf-8",
    )
    return path


def _skin():
    """A face for a sphere's UVs, with the eyes on its +Z side."""
    sphere = ts.shapes.sphere()
    u, v = sphere.uv[np.argmax(sphere.vertices[:, 2])]
    y, x = (np.mgrid[:64, :128] + 0.5) / np.array([64, 128])[:, None, None]
    across = abs((x - u + 0.5) % 1 - 0.5)
    pixels = np.full((64, 128, 3), (255, 224, 200), np.uint8)
    pixels[np.hypot((across - 0.06) / 0.02, (y - v - 0.04) / 0.06) < 1] = 50, 60, 110
    pixels[np.hypot(across / 0.02, (y - v - 0.19) / 0.015) < 1] = 200, 90, 90
    return pixels


def _stripes(first, second):
    return np.array([[first], [second]] * 4, np.uint8).repeat(4, 0).repeat(4, 1)


def write_hero_vrm(path):
    """A small VRM 1.0 figure with textured, outlined MToon parts named Face, Hair and Body."""
    gltf, sphere = Gltf(), ts.shapes.sphere()
    hair, shirt = _stripes((150, 80, 50), (160, 90, 55)), _stripes((70, 120, 220), WHITE)
    parts = {
        "Face": (_skin(), [0.9, 0.6, 0.6], [0, 1.2, 0], [0.3, 0.3, 0.3]),
        "Hair": (hair, [0.5, 0.4, 0.5], [0, 1.3, -0.08], [0.34, 0.3, 0.34]),
        "Body": (shirt, [0.5, 0.5, 0.75], [0, 0.48, 0], [0.3, 0.48, 0.24]),
    }
    for name, (pixels, shade, move, scale) in parts.items():
        texture = {"index": gltf.texture(pixels)}
        mtoon = {
            "specVersion": "1.0",
            "shadeColorFactor": shade,
            "shadeMultiplyTexture": texture,
            "shadingToonyFactor": 0.95,
            "outlineWidthMode": "worldCoordinates",
            "outlineWidthFactor": 0.008,
            "outlineColorFactor": [0.1, 0.05, 0.08],
        }
        material = gltf.add(
            "materials",
            name=name,
            pbrMetallicRoughness={"baseColorTexture": texture},
            extensions={"VRMC_materials_mtoon": mtoon},
        )
        mesh = gltf.mesh(
            sphere.vertices.astype(np.float32) / np.float32(abs(sphere.vertices).max()),
            sphere.faces.astype(np.uint16),
            NORMAL=sphere.normals,
            TEXCOORD_0=sphere.uv,
            material=material,
        )
        gltf.node(name=name, mesh=mesh, translation=move, scale=scale)
    gltf.json["extensionsUsed"] = ["VRMC_vrm", "VRMC_materials_mtoon"]
    gltf.json["extensions"] = {"VRMC_vrm": {"specVersion": "1.0", "meta": {"name": "hero"}}}
    return gltf.save(path)
