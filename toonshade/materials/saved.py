"""The saved look: JSON that holds a material's kind, parameters, options and textures.

Files of every version that was ever written must stay readable.
"""

from __future__ import annotations

import base64
import json
import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.color import Color
from toonshade.core.errors import brief, choice, flag, suggest, whole
from toonshade.materials import looks
from toonshade.materials.definition import Kind
from toonshade.materials.look import Layers, Material
from toonshade.materials.options import Options
from toonshade.values.atomic import replacing
from toonshade.values.curve import Curve
from toonshade.values.image_files import PathLike
from toonshade.values.outline import Outline
from toonshade.values.plain import color_from_data, color_to_data, fields
from toonshade.values.ramp import Ramp
from toonshade.values.ramp_files import ramp_from_data, ramp_to_data
from toonshade.values.texture import Texture

FORMAT, VERSION = "toonshade material", 1

_PIXEL_TYPES = {"uint8": "u1", "uint16": "<u2", "float32": "<f4"}
_IMAGE_FIELDS = ("width", "height", "type", "data")
_TEXTURE_FIELDS = ("image", "srgb", "filter", "wrap", "transform", "uv_set", "name")
_OUTLINE_FIELDS = ("width", "color", "units", "width_map", "channel")


def built_in_kinds() -> dict[str, Kind]:
    """By name. Those in lower case are the layers of others."""
    from toonshade.materials.mtoon import MToon

    kinds = [*vars(looks).values(), MToon]
    return {kind.__name__: kind for kind in kinds if isinstance(kind, Kind)}


def material_to_data(material: Material) -> dict[str, Any]:
    """The document that read_material takes."""
    writer = _Writer()
    document = {"format": FORMAT, "version": VERSION, **writer.material(material)}
    if writer.images:
        document["images"] = [_pack(pixels) for pixels in writer.images]
    return document


def write_material(path: PathLike, material: Material) -> None:
    with replacing(path) as file:
        file.write(f"{_laid_out(material_to_data(material))}\n".encode())


def _laid_out(data: Any, key: str = "", indent: str = "") -> str:
    """JSON with a line for each parameter, option and image."""
    inner = indent + "  "
    if key in ("layers", "images"):
        items = [inner + _laid_out(item, "", inner) for item in data]
        return "[\n" + ",\n".join(items) + f"\n{indent}]"
    if not data or key not in ("", "params", "options"):
        return json.dumps(data, ensure_ascii=False)
    items = [
        f"{inner}{_laid_out(name, 'name')}: {_laid_out(value, 'value' if key else name, inner)}"
        for name, value in data.items()
    ]
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


class _Writer:
    def __init__(self) -> None:
        self.images: list[NDArray[Any]] = []

    def material(self, material: Material) -> dict[str, Any]:
        if material.kind is None:
            return {"kind": "Layers", "layers": [self.material(x) for x in material.layers]}
        return {
            "kind": material.name,
            "built_in": built_in_kinds().get(material.name) is material.kind,
            "params": {name: self.value(x) for name, x in material.params.items()},
            "options": {name: self.value(x) for name, x in material.own_options.given().items()},
        }

    def value(self, value: Any) -> Any:
        if isinstance(value, Color):
            return color_to_data(value)
        if isinstance(value, Ramp):
            return ramp_to_data(value)
        if isinstance(value, Curve):
            return {"points": value.points}
        if isinstance(value, Outline):
            return {name: self.value(getattr(value, name)) for name in _OUTLINE_FIELDS}
        if isinstance(value, Texture):
            if not any(pixels is value.pixels for pixels in self.images):
                self.images.append(value.pixels)
            index = [pixels is value.pixels for pixels in self.images].index(True)
            return {"image": index, **value.settings}
        return value


def _pack(pixels: NDArray[Any]) -> dict[str, Any]:
    raw = pixels.astype(_PIXEL_TYPES[pixels.dtype.name], copy=False).data
    data = base64.b64encode(zlib.compress(raw, 4)).decode()
    return dict(zip(_IMAGE_FIELDS, (*pixels.shape[1::-1], pixels.dtype.name, data), strict=True))


def _unpack(name: str, image: Any) -> NDArray[Any]:
    fields(name, image, _IMAGE_FIELDS, _IMAGE_FIELDS)
    limit = _toonshade.MAX_TEXTURE_SIDE
    shape = *[whole(f"the {x} of {name}", image[x], 1, limit) for x in ("height", "width")], 4
    dtype = np.dtype(_PIXEL_TYPES[choice(f"the type of {name}", image["type"], _PIXEL_TYPES)])
    size = math.prod(shape) * dtype.itemsize
    try:
        stream = zlib.decompressobj()
        raw = stream.decompress(base64.b64decode(image["data"]), size + 1)
    except (zlib.error, ValueError, TypeError) as error:
        raise ValueError(f"the data of {name} is damaged: {error}") from None
    if len(raw) != size or not stream.eof:
        raise ValueError(f"the data of {name} is not that of {shape[1]} x {shape[0]} pixels")
    return np.frombuffer(raw, dtype).reshape(shape)


def read_material(document: Any, kinds: Sequence[Kind]) -> Material:
    """The material in parsed JSON. `kinds` are the user's own. A lone one is used for a look of one
    kind whatever its name, and otherwise they are matched by name."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it is not a saved look, which has "format": "{FORMAT}"')
    version = whole("its version", document.get("version"), 1, 2**31)
    if version > VERSION:
        raise ValueError(
            f"it is in format version {version}, and this toonshade reads up to version {VERSION}: "
            "upgrade toonshade"
        )
    look = {key: x for key, x in document.items() if key not in ("format", "version", "images")}
    images = _list("images", document.get("images", []))
    if "layers" not in look:
        return _Reader(images, kinds, any_name=len(kinds) == 1).material(look)
    reader = _Reader(images, kinds, any_name=False)
    layers = _list("layers", fields("a stack of layers", look, ["kind", "layers"])["layers"])
    return Layers(*map(reader.material, layers))


def _list(name: str, data: Any) -> list[Any]:
    if not isinstance(data, list):
        raise ValueError(f"{name} must be a list, not {brief(data)}")
    return data


class _Reader:
    def __init__(self, images: list[Any], kinds: Sequence[Kind], any_name: bool) -> None:
        self.images, self.kinds, self.any_name = images, kinds, any_name

    def kind(self, name: str, built_in: bool) -> Kind:
        if self.any_name:
            return self.kinds[0]
        known = built_in_kinds() if built_in else {kind.__name__: kind for kind in self.kinds}
        if name in known:
            return known[name]
        if built_in:
            raise ValueError(f"there is no built-in look {brief(name)}. {suggest(name, known)}")
        raise ValueError(
            f"{brief(name)} is not a built-in look, and a saved look holds no code: give its "
            "@ts.material function as the kind"
        )

    def material(self, data: Any) -> Material:
        fields("the look", data, ["kind", "built_in", "params", "options"], ["kind", "params"])
        kind = self.kind(str(data["kind"]), flag("built_in", data.get("built_in", True)))
        params = fields(f'"params" of {kind.__name__}', data["params"], kind.parameters)
        options = dict(fields('"options"', data.get("options", {}), Options._fields))
        if isinstance(options.get("outline"), dict):
            options["outline"] = self.outline(options["outline"])
        values = {
            name: self.value(name, kind.parameters[name].kind, params[name]) for name in params
        }
        return kind(**values).with_options(**options)

    def value(self, name: str, kind: str, data: Any) -> Any:
        if data is None:
            return None
        if kind == "texture" or (isinstance(data, dict) and "image" in data):
            return self.texture(name, data)
        if not isinstance(data, dict):
            return data
        if kind == "ramp" or "stops" in data:
            return ramp_from_data(name, data)
        if kind == "curve" or "points" in data:
            return Curve(fields(name, data, ["points"], ["points"])["points"])
        return color_from_data(name, data)

    def texture(self, name: str, data: Any) -> Texture:
        """Only from the file's own images: a look never opens another file."""
        settings = dict(fields(name, data, _TEXTURE_FIELDS, ["image"]))
        index = whole(f"the image of {name}", settings.pop("image"), 0, 2**31)
        if index >= len(self.images):
            raise ValueError(f"{name} is image {index}, but there are {len(self.images)} images")
        return Texture(_unpack(f"image {index}", self.images[index]), **settings)

    def outline(self, data: Any) -> Outline:
        values = dict(fields("the outline", data, _OUTLINE_FIELDS, ["width"]))
        for name, kind in (("color", "color"), ("width_map", "texture")):
            if name in values:
                values[name] = self.value(f"the outline's {name}", kind, values[name])
        return Outline(**values)
