from collections.abc import Callable
from typing import Any, TypeVar, final

_T = TypeVar("_T")

OPS: list[tuple[str, int, int]]  # by op code: name, arguments, results
SIMD_LEVELS: list[str]  # those this CPU runs, best first
SURFACE_INPUTS: list[tuple[str, int]]  # of the rasterizer's programs: name, width
MAX_THREADS: int
MAX_SIDE: int
MAX_SUPERSAMPLE: int
MAX_VARYINGS: int
MAX_TRIANGLES: int
MAX_LAYERS: int
MAX_TEXTURE_SIDE: int

# What an argument of Shader.run holds: see csrc/python/binding.h.
NUMBER: int
FRACTION: int
VECTOR: int
DIRECTION: int
LINEAR_COLOR: int
GAMMA_COLOR: int

@final
class Shader:
    """A checked program. `parameters` are (name, width, kind). Code and outputs are int32, and
    constants float32. A table is (rows, pieces, pitch, cubic), or a texture's
    (texels, width, height, levels, wrap_u, wrap_v, nearest, decode)."""

    def __new__(
        cls,
        parameters: tuple[tuple[str, int, int], ...],
        code: bytes,
        outputs: bytes,
        constants: bytes,
        tables: tuple[tuple[Any, ...], ...],
        /,
    ) -> Shader: ...
    def run(
        self,
        arguments: tuple[Any, ...],
        out: Any,
        keepdims: bool,
        converted: bool,
        pixels_allowed: bool = False,
        /,
    ) -> Any:
        """The result, or NotImplemented if an argument must be converted first.
        With `pixels_allowed`, `out` may be uint8 or uint16."""

@final
class Geometry:
    """The rasterizer's copy of a mesh: see ts_mesh_source in csrc/raster/mesh.h."""

    def __new__(
        cls,
        vertices: Any,
        faces: Any,
        normals: Any,
        uv: Any,
        uv2: Any,
        colors: Any,
        tangents: Any,
        crease_cosine: float,
        /,
    ) -> Geometry: ...

def measure(geometries: tuple[Geometry, ...], transforms: Any, box: Any, profile: Any, /) -> None:
    """Fills `box` and `profile`: see ts_measure in csrc/raster/mesh.h."""

def render(
    geometries: tuple[Geometry, ...],
    transforms: Any,
    styles: tuple[tuple[Any, ...], ...],
    draws: bytes,
    camera: tuple[Any, ...],
    light: tuple[float, ...],
    light_color: tuple[float, ...],
    time: float,
    background: tuple[float, ...],
    shadows: bool,
    samples: int,
    supersample: int,
    encode: bool,
    out: Any,
    /,
) -> None:
    """Draws into `out`: RGBA pixels, or a tuple of targets. `transforms` has each geometry's
    matrix, and then each one's axes. Styles, draws and the camera have the fields of their structs
    in csrc/raster/render.h, in order."""

def index_lines(text: bytes, /) -> tuple[Any, Any]:
    """For each line: where its first word starts, and that word in lower case as a little-endian
    number, which is 0 past eight letters."""

def find_lines(keys: Any, keyword: bytes, /) -> Any:
    """The numbers of the lines whose first word, as index_lines gives it, is that."""

def join_lines(text: bytes, starts: Any, comment: bytes, /) -> bytes:
    """The text from each start to the end of its line, or to the character `comment`, without the
    spaces around it and with a line feed after it."""

def read_numbers(text: bytes, starts: Any, comment: bytes, /) -> tuple[Any, Any]:
    """The words from each start to the end of its line, or to the character `comment`: their (1, N)
    values, and how many each line has. A ValueError's message is the offset of a bad word."""

def read_corners(text: bytes, starts: Any, comment: bytes, /) -> tuple[Any, Any]:
    """The same for the corners of OBJ faces. The (4, N) rows are v, vt and vn with 0 for none, and
    the number of fields that were written."""

def encoded_light(
    encoder: Shader, light: Any, strength: float, /
) -> tuple[tuple[float, ...], float] | bool:
    """See toonshade.core.color.from_light. Returns the sRGB numbers and the intensity, or True for
    white and False for black."""

def extremes(array: Any, /) -> tuple[Any, Any] | None:
    """The least and the greatest, or None unless it is small, plain and free of NaN."""

def weld(columns: tuple[Any, ...], seed: int, /) -> tuple[Any, Any]:
    """See toonshade.io.polygons.weld. The columns are int32."""

def node_matrices(rows: Any, /) -> Any:
    """(N, 4, 4) from float64 rows of ten: a translation, a quaternion and a scale."""

def multiply_matrices(outer: Any, inner: Any, /) -> Any:
    """See toonshade.scene.transforms.compose. Both are C-ordered float64."""

def world_matrices(nodes: list[Any], fields: tuple[str, ...], /) -> tuple[Any, list[int]]:
    """Each glTF node's matrix, with those of its ancestors, and the roots. `fields` names the
    attributes for a translation, rotation, scale, matrix and children, each a tuple or None.
    Nodes that do not form trees are a ValueError."""

def joint_matrices(worlds: Any, joints: tuple[int, ...], binds: Any, /) -> Any:
    """worlds[joints] times `binds`, which are None or column-major rows of 16. If the products are
    all alike, only the first."""

def skinned(
    joints: Any, sets: tuple[tuple[Any, Any], ...], vertices: Any, normals: Any, tangents: Any, /
) -> tuple[Any, Any, Any, Any]:
    """The last three moved by (N, 4, 4) joints, or None for None, and whether each vertex is
    mirrored. A set is up to four joint numbers for each vertex, and their weights."""

def triangulate(sizes: Any, points: Any, indices: Any, find_ears: Any, /) -> tuple[Any, Any]:
    """See toonshade.io.polygons.triangulate. Sizes are int64 and indices int32. For a polygon that
    a fan does not fit, find_ears(corners in a plane) gives the uint32 corners of its triangles."""

def border_normals(
    points: Any, faces: Any, groups: Any, places: Any, least_cosine: float, /
) -> Any:
    """See toonshade.io.polygons._border_normals. The int32 `groups` are those of the faces, and
    `places` numbers the points, equal ones alike."""

def shared_normals(sizes: Any, points: Any, indices: Any, vertices: Any, count: int, /) -> Any:
    """For polygons as for triangulate, with one of `count` int32 `vertices` at each corner: each
    vertex's unit normal from the polygons around it, weighted by area, or else zero."""

def split_runs(sizes: Any, points: Any, indices: Any, rgb: Any, /) -> tuple[Any, Any, int]:
    """Polygons as for triangulate, which are to share vertices only within a run that has equal
    rows of `rgb`, uint8 or uint16. Writes each corner's vertex into `indices`. Returns arrays that
    start with the point and the opaque colour of each vertex, and the number of vertices."""

def compacted(
    faces: Any, arrays: dict[str, Any], ends: list[int], /
) -> list[tuple[Any, dict[str, Any]]]:
    """For the faces up to each end: they with the vertices that they use numbered from 0, and those
    rows of the arrays. Where they use all, or nearly all, both are left as they are, and not every
    index has been checked."""

def instances(
    kind: type[_T], attributes: list[dict[str, Any]], columns: dict[str, tuple[Any, ...]], /
) -> list[_T]:
    """An object of a plain class for each dict, made without __init__. It has those attributes,
    and its own item of each column."""

def freeze_matrices(matrices: tuple[Any, ...], /) -> int | None:
    """Makes C-ordered float64 matrices read-only. Returns the first that is not finite, if any."""

def take_rows(array: Any, rows: Any = ..., /) -> Any:
    """array[rows] for int32 rows that are not negative, or a packed copy of all of them. Rare types
    are widened."""

def turned(vectors: Any, turn: Any, /) -> Any:
    """A float copy, with the first three columns through a 4 x 4 rotation by right angles."""

def mesh_arrays(
    faces: Any, arrays: dict[str, Any], real_array: Callable[[str, Any], Any] = ..., /
) -> dict[str, Any]:
    """The faces and those of the arrays that are not None, read-only and as a Mesh keeps them, or
    the error that names what is wrong with one. With `real_array` they are copies of any values.
    Without it the caller gives its arrays up, and one that fits is kept itself."""

def simd_level() -> str: ...
def set_simd_level(name: str, /) -> None: ...
def get_num_threads() -> int: ...
def set_num_threads(count: int, /) -> None: ...
def build_mipmaps(texture: tuple[Any, ...], /) -> None: ...
