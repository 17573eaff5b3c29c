"""The parts of glTF's JSON that are read. msgspec checks their types while it decodes, and skips
everything else without building it. An index is checked where it is used."""

# msgspec hands `frozen` down to subclasses, which mypy does not know.
# mypy: disable-error-code="misc"

import json
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct, field

Json = dict[str, Any]
Size = Annotated[int, Meta(ge=0, le=2**53)]
Numbers = tuple[float, ...]
Rgba = tuple[float, float, float, float]
Gappy = tuple[float | None, ...]  # JavaScript writes NaN as null
T = TypeVar("T")


class Entry(Struct, rename="camel", frozen=True, gc=False):
    """An object. Decoded JSON has no cycles, so the garbage collector need not follow it."""


class Asset(Entry):
    version: Any


class Buffer(Entry):
    byte_length: Size
    uri: str | None = None


class BufferView(Entry):
    buffer: int
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Size = 0
    extensions: Json | None = None


class MeshoptView(Entry):
    buffer: int
    byte_length: Size
    byte_stride: Size
    count: Size
    mode: str
    byte_offset: Size = 0
    filter: str = "NONE"


class SparseValues(Entry):
    buffer_view: int
    byte_offset: Size = 0


class SparseIndices(SparseValues, kw_only=True):
    component_type: int


class Sparse(Entry):
    count: Size
    indices: SparseIndices
    values: SparseValues


class Accessor(Entry):
    count: Size
    component_type: int
    type: str
    buffer_view: int | None = None
    byte_offset: Size = 0
    normalized: Any = False
    sparse: Sparse | None = None


class Draco(Entry):
    buffer_view: int
    attributes: dict[str, int]


class Target(Entry, rename="upper"):
    position: int | None = None
    normal: int | None = None
    tangent: int | None = None


class Primitive(Entry):
    attributes: dict[str, int]
    indices: int | None = None
    material: int | None = None
    mode: int = 4
    targets: tuple[Target, ...] | None = None
    extensions: Json | None = None


class Mesh(Entry):
    primitives: tuple[Primitive, ...]
    name: Any = None
    weights: Gappy | None = None


class Skin(Entry):
    joints: tuple[int, ...]
    inverse_bind_matrices: int | None = None


class Instancing(Entry):
    attributes: dict[str, int] = {}


class Visibility(Entry):
    visible: Any = True


class NodeExtensions(Entry):
    instancing: Instancing = field(default=Instancing(), name="EXT_mesh_gpu_instancing")
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")


class Node(Entry):
    name: Any = None
    children: tuple[int, ...] | None = None
    mesh: int | None = None
    matrix: Gappy | None = None
    translation: Gappy | None = None
    rotation: Gappy | None = None
    scale: Gappy | None = None
    skin: int | None = None
    weights: Gappy | None = None
    extensions: NodeExtensions | None = None


class Scene(Entry):
    nodes: tuple[int, ...] | None = None


class Image(Entry):
    name: Any = None
    uri: str | None = None
    buffer_view: int | None = None


class Sampler(Entry):
    mag_filter: Any = None
    min_filter: Any = None
    wrap_s: Any = None
    wrap_t: Any = None


class Texture(Entry):
    sampler: int = -1
    source: int | None = None
    extensions: Json | None = None


class UvTransform(Entry):
    offset: Numbers = (0.0, 0.0)
    rotation: float = 0.0
    scale: Numbers = (1.0, 1.0)
    tex_coord: Size | None = None


class TextureExtensions(Entry):
    transform: UvTransform | None = field(default=None, name="KHR_texture_transform")


class TextureInfo(Entry):
    index: int
    tex_coord: Size = 0
    scale: float = 1.0
    extensions: TextureExtensions = TextureExtensions()


class Metallic(Entry):
    base_color_factor: Rgba = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureInfo | None = None
    roughness_factor: float = 1.0


class Glossy(Entry):
    diffuse_factor: Rgba = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: TextureInfo | None = None
    glossiness_factor: float = 1.0
    specular_glossiness_texture: Entry | None = None


class Glass(Entry):
    transmission_factor: float = 0.0
    transmission_texture: Entry | None = None


class Strength(Entry):
    emissive_strength: float | None = None
    emissive_multiplier: float = 1.0


class MToon(Entry):
    """Where a factor is None, the look has the specification's default."""

    shade_color_factor: Numbers = (1.0, 1.0, 1.0)
    shade_multiply_texture: TextureInfo | None = None
    shading_shift_factor: float | None = None
    shading_shift_texture: TextureInfo | None = None
    shading_toony_factor: float | None = None
    matcap_factor: Numbers | None = None
    matcap_texture: TextureInfo | None = None
    parametric_rim_color_factor: Numbers | None = None
    parametric_rim_fresnel_power_factor: float | None = None
    parametric_rim_lift_factor: float | None = None
    rim_lighting_mix_factor: float | None = None
    rim_multiply_texture: TextureInfo | None = None
    outline_width_mode: str = "none"
    outline_width_factor: float = 0.0
    outline_width_multiply_texture: TextureInfo | None = None
    outline_color_factor: Numbers | None = None
    outline_lighting_mix_factor: float | None = None
    uv_animation_scroll_x_speed_factor: float | None = None
    uv_animation_scroll_y_speed_factor: float | None = None
    uv_animation_rotation_speed_factor: float | None = None
    uv_animation_mask_texture: TextureInfo | None = None
    render_queue_offset_number: float = 0.0
    transparent_with_z_write: Any = False


class MaterialExtensions(Entry):
    mtoon: MToon | None = field(default=None, name="VRMC_materials_mtoon")
    unlit: Any = field(default=None, name="KHR_materials_unlit")
    glossy: Glossy | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")
    glass: Glass = field(default=Glass(), name="KHR_materials_transmission")
    strength: Strength = field(default=Strength(), name="KHR_materials_emissive_strength")
    multiplier: Strength = field(default=Strength(), name="VRMC_materials_hdr_emissiveMultiplier")


class Material(Entry):
    name: Any = None
    pbr_metallic_roughness: Metallic = Metallic()
    normal_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Numbers = (0.0, 0.0, 0.0)
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: Any = False
    extensions: MaterialExtensions = MaterialExtensions()


class UnityMaterial(Entry):
    """A material of VRM 0.x."""

    name: Any = None
    shader: str = ""
    render_queue: float = -1.0
    float_properties: Json = {}
    vector_properties: Json = {}
    texture_properties: Json = {}


class LegacyVrm(Entry):
    exporter_version: Any = None
    material_properties: tuple[UnityMaterial, ...] = ()


class RootExtensions(Entry):
    legacy_vrm: LegacyVrm | None = field(default=None, name="VRM")
    vrm: Entry | None = field(default=None, name="VRMC_vrm")


class Header(Entry):
    asset: Asset
    extensions_required: tuple[str, ...] = ()


class Gltf(Header):
    """In place of an entry that is damaged, a list holds the ValueError to raise if it is used."""

    accessors: list[Accessor] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    images: list[Image] = []
    materials: list[Material] = []
    meshes: list[Mesh] = []
    nodes: list[Node] = []
    samplers: list[Sampler] = []
    scenes: list[Scene] = []
    skins: list[Skin] = []
    textures: list[Texture] = []
    scene: int = 0
    extensions: RootExtensions = RootExtensions()


_DECODER = msgspec.json.Decoder(Gltf, strict=False)  # which takes 1.0 for 1
_MAY_BE_EMPTY: Json = {"primitives": [], "attributes": {}}  # but not missing
_LISTS = {
    each.encode_name: (each.name, get_args(each.type)[0])
    for each in msgspec.structs.fields(Gltf)
    if get_origin(each.type) is list
}


def decode(text: bytes | memoryview) -> Gltf:
    """From a whole file, or a view of a GLB's chunk."""
    try:
        gltf = _DECODER.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        # Some pad the chunk of a GLB with zeros, which in a whole file may be half of a character.
        return _decode_loose(text if isinstance(text, bytes) else bytes(text).rstrip(b"\0"))
    _check_version(gltf)
    return gltf


def _check_version(header: Header) -> None:
    if not (version := str(header.asset.version)).startswith("2"):
        raise ValueError(f"it is glTF version {version}, and only version 2 can be read")


def _decode_loose(text: bytes) -> Gltf:
    """For what exporters write against the specification: a BOM, NaN, nulls, and damage in entries
    that nothing uses. It also says what is wrong with a file that is past that."""
    try:
        root = json.loads(text, object_hook=_without_blanks)
    except ValueError as error:
        raise ValueError(f"its JSON is truncated or damaged: {error}") from None
    if not isinstance(root, dict) or "asset" not in root:
        raise ValueError("it is not glTF: its JSON has no 'asset'")
    _check_version(convert(root, Header, ""))
    lists = {key: root.pop(key) for key in _LISTS if isinstance(root.get(key), list)}
    gltf = convert(root, Gltf, "")
    for key, values in lists.items():
        name, kind = _LISTS[key]
        entries = getattr(gltf, name)
        for index, value in enumerate(values):
            try:
                entries.append(convert(value, kind, f"{key}[{index}]"))
            except ValueError as error:
                if kind is Node:  # all are used
                    raise
                entries.append(ValueError(str(error)))
    return gltf


def _without_blanks(entry: Json) -> Json:
    """Some JSON writers cannot tell [] from {}. Either means none, except that an extension, whose
    name starts with a capital, may say all by being there."""
    kept = {}
    for key, value in entry.items():
        if value not in (None, [], {}):
            kept[key] = value
        elif value is not None and key in _MAY_BE_EMPTY:
            kept[key] = _MAY_BE_EMPTY[key]
        elif value is not None and key[:1].isupper():
            kept[key] = {}
    return kept


def convert(value: Any, kind: type[T], name: str) -> T:
    """Plain JSON as one of these types. `name` is its place in the file, for errors."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
    if (missing := cause.removeprefix("Object missing required field ")) != cause:
        cause = f"{missing} is missing"
    place = f"{name}{place[:-1]}".lstrip(".")
    raise ValueError(f"{place}: {cause[0].lower()}{cause[1:]}".replace("`", "'"))
