"""Users' words as identifiers, comments and file names that are valid everywhere."""

import re
import unicodedata
from collections.abc import Callable, Iterable

# The keywords of GLSL, HLSL and Unity's Cg, and the built-in functions that a variable would hide.
_RESERVED_WORDS = """
    abs acos acosh active all any asfloat asin asinh asint asm asm_fragment asuint atan atan2 atanh
    atomic_uint attribute auto break buffer case cast catch cbuffer ceil centroid char clamp class
    clip coherent column_major common compile compile_fragment const const_cast continue cos cosh
    cross ddx ddy decl default defined degrees delete determinant dFdx dFdy discard distance do dot
    dynamic_cast else enum equal exp exp2 explicit export extern external faceforward false filter
    flat floor fma fmod for frac fract frexp friend fwidth fxgroup globallycoherent goto greaterThan
    greaterThanEqual groupshared highp if in inline inout input interface invariant inverse
    inversesqrt isinf isnan layout ldexp length lerp lessThan lessThanEqual line lineadj linear log
    log10 log2 long lowp mad main matrix matrixCompMult max mediump min mix mod modf mul mutable
    namespace new nointerpolation noperspective normalize not notEqual operator out outerProduct
    output packed packoffset partition pass patch pixelfragment pixelshader point pow precise
    precision private protected public radians rcp readonly reflect refract register
    reinterpret_cast resource restrict return round roundEven row_major rsqrt s sample sampler_state
    saturate select shared short sign signed sin sincos sinh sizeof smooth smoothstep snorm sqrt
    stateblock stateblock_state static static_cast step string struct subroutine superp switch tan
    tanh tbuffer technique technique10 technique11 template texelFetch texture textureGrad
    textureLod textureOffset textureProj textureSize this throw toonshade transpose triangle
    triangleadj true trunc try typedef typename uintBitsToFloat uniform union unorm unsigned using
    varying vector vertexfragment vertexshader virtual void volatile while writeonly
"""
_RESERVED = re.compile(
    "|".join(
        [
            *_RESERVED_WORDS.split(),
            r"(bool|double|dword|fixed|float|half|real|u?int|min\d+[a-z]+)(\d+_t)?(\d(x\d)?)?",
            r"([bdfhiu]|[fiu]\d+)?(vec\d|mat\d(x\d)?)",
            r"(f16|[iu])?(sampler|image|texture|subpassInput)([1-3A-Z][A-Za-z0-9]*)?",
            r"[A-Z]\w*[A-Za-z0-9]",  # the hosts' types and macros are all capitalised
        ]
    )
)
_PREFIXES = re.compile(r"\d|(gl|GL|ts|toonshade|unity|sampler)_|unity[A-Z]")
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_BLOCK_WORDS = re.compile("END(CG|[GH]LSL)|(CG|[GH]LSL)(PROGRAM|INCLUDE)")  # of ShaderLab
_LONGEST, _STEM_BYTES = 60, 100


def words_of(text: str) -> list[str]:
    """The runs of ASCII letters and digits. Accents go, and other letters become code points."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    spelled = "".join(f"u{ord(c):04x}" if c.isalnum() and not c.isascii() else c for c in plain)
    spelled = _BLOCK_WORDS.sub(lambda match: match[0].capitalize(), spelled)
    return re.findall("[A-Za-z0-9]+", spelled[:_LONGEST])


def identifier(text: str) -> str:
    """`text` itself wherever GLSL and HLSL both allow that."""
    name = "_".join(words_of(text)) or "value"
    name = f"v_{name}" if _PREFIXES.match(name) else name
    return f"{name}_" if _RESERVED.fullmatch(name) else name


def pascal_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in words_of(text)) or "Value"


def file_stem(text: str) -> str:
    """A name without separators, quotes or dots, which Unity imports on every system."""
    stem = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", text))
    stem = stem.encode()[:_STEM_BYTES].decode(errors="ignore").strip("_-") or "Look"
    return f"{stem}_" if _DEVICES.fullmatch(stem) else stem


def label(text: str) -> str:
    """Text for a comment or a quoted ShaderLab string."""
    return " ".join(words_of(text)) or "Value"


class Names:
    """Hands out each name once. Names with the same `key` count as one."""

    def __init__(self, taken: Iterable[str] = (), key: Callable[[str], str] = str) -> None:
        self._key = key
        self._taken = set(map(key, taken))
        self._counts: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while self._key(name) in self._taken:
            self._counts[wanted] = self._counts.get(wanted, 1) + 1
            name = f"{wanted.rstrip('_')}_{self._counts[wanted]}"
        self._taken.add(self._key(name))
        return name
