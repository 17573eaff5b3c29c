"""The benchmarked formulas for the peers, on separate x, y and z, which is every peer's best case.

`m` supplies the functions of the array library. Uniform work is done ahead in Python, small whole
powers are multiplied out, other powers are kept clear of denormals, and normalising takes one
reciprocal square root, as an expert would have it. Each formula takes the normal and the view,
neither yet of unit length.
"""

import math
from typing import Any

LIGHT = (0.6, 0.8, 0.5)
LX, LY, LZ = (x / math.hypot(*LIGHT) for x in LIGHT)
COLOR, AMBIENT, SHADE = (0.5, 0.65, 1.0), (0.2, 0.2, 0.25), (0.4, 0.1, 0.2)
GLOSS = 37.5  # not whole, so that every contender needs a real power


def formulas(m: Any, jit: Any = lambda function: function) -> dict[str, Any]:
    rsqrt, power, minimum, maximum = m.rsqrt, m.power, m.minimum, m.maximum
    floor, absolute = m.floor, m.absolute

    @jit
    def unit(x: Any, y: Any, z: Any) -> Any:
        scale = rsqrt(maximum(x * x + y * y + z * z, 1e-30))
        return x * scale, y * scale, z * scale

    @jit
    def sat(x: Any) -> Any:
        return minimum(maximum(x, 0.0), 1.0)

    @jit
    def smooth(low: float, high: float, x: Any) -> Any:
        t = sat((x - low) * (1.0 / (high - low)))
        return t * t * (3.0 - 2.0 * t)

    @jit
    def cosines(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nx, ny, nz = unit(nx, ny, nz)
        vx, vy, vz = unit(vx, vy, vz)
        return nx * LX + ny * LY + nz * LZ, nx * vx + ny * vy + nz * vz, vx * LX + vy * LY + vz * LZ

    @jit
    def halfway(nl: Any, nv: Any, lv: Any) -> Any:
        return (nl + nv) * rsqrt(maximum(2.0 + 2.0 * lv, 1e-12))

    @jit
    def fifth(x: Any) -> Any:
        square = (1.0 - x) * (1.0 - x)
        return square * square * (1.0 - x)

    @jit
    def edge_light(nl: Any, nv: Any) -> Any:
        return smooth(0.67, 0.69, (1.0 - nv) * power(maximum(nl, 1e-30), 0.1))

    @jit
    def foil(nv: Any) -> Any:
        hue = (power(maximum(1.0 - sat(nv), 1e-30), 0.8) + 0.3) * 1.6
        sixths = (hue - floor(hue)) * 6.0
        r, g = sat(2.0 - absolute(sixths - 3.0)), sat(absolute(sixths - 2.0) - 1.0)
        return 0.75 - 0.6 * r, 0.75 - 0.6 * g, 0.75 - 0.6 * sat(absolute(sixths - 4.0) - 1.0)

    def ndotl(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nx, ny, nz = unit(nx, ny, nz)
        return (nx * LX + ny * LY + nz * LZ,)

    def ndoth(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, lv = cosines(nx, ny, nz, vx, vy, vz)
        return (halfway(nl, nv, lv),)

    def fresnel(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        return (0.04 + 0.96 * fifth(sat(cosines(nx, ny, nz, vx, vy, vz)[1])),)

    def rim(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, _ = cosines(nx, ny, nz, vx, vy, vz)
        return (edge_light(nl, nv),)

    def laser(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        return foil(cosines(nx, ny, nz, vx, vy, vz)[1])

    def toon(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, lv = cosines(nx, ny, nz, vx, vy, vz)
        lit = smooth(0.0, 0.01, nl)
        spot = smooth(0.005, 0.01, power(maximum(halfway(nl, nv, lv) * lit, 0.9), 529.0))
        light = lit + spot + edge_light(nl, nv)
        r, g, b = light + AMBIENT[0], light + AMBIENT[1], light + AMBIENT[2]
        return r * COLOR[0], g * COLOR[1], b * COLOR[2]

    def blinn_phong(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, lv = cosines(nx, ny, nz, vx, vy, vz)
        spot, lit = 0.5 * power(maximum(halfway(nl, nv, lv), 0.2), GLOSS), sat(nl)
        r, g, b = spot + AMBIENT[0], spot + AMBIENT[1], spot + AMBIENT[2]
        return r + lit * COLOR[0], g + lit * COLOR[1], b + lit * COLOR[2]

    @jit
    def foil_over_grey(tint: Any, spot: Any, lobe: Any, grazing: Any, ambient: float) -> Any:
        shine = power(power(tint, 2.2) + spot, 1 / 2.2) + lobe + ambient * grazing
        return 0.5 * tint + sat(shine) * (1.0 - 0.5 * tint)

    def laser_look(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, lv = cosines(nx, ny, nz, vx, vy, vz)
        r, g, b = foil(nv)
        spot = power(maximum(halfway(nl, nv, lv), 0.5), 80.0)
        scale = rsqrt(maximum(2.0 + 2.0 * lv, 0.001))
        nh, lh = sat((nl + nv) * scale), sat((1.0 + lv) * scale)
        nl, nv = sat(nl), absolute(nv)
        vis = nl * (nv * 0.96 + 0.04) + nv * (nl * 0.96 + 0.04) + 1e-5
        d = 1.0 + nh * nh * (0.0016 - 1.0)
        lobe = nl * 0.0008 / (vis * (d * d + 1e-7)) * (0.028 + 0.972 * fifth(lh))
        grazing = (0.028 + 0.972 * fifth(nv)) * (1 / 1.0016)
        return (
            foil_over_grey(r, spot, lobe, grazing, AMBIENT[0]),
            foil_over_grey(g, spot, lobe, grazing, AMBIENT[1]),
            foil_over_grey(b, spot, lobe, grazing, AMBIENT[2]),
        )

    def own(nx: Any, ny: Any, nz: Any, vx: Any, vy: Any, vz: Any) -> Any:
        nl, nv, lv = cosines(nx, ny, nz, vx, vy, vz)
        lit = 0.6 * smooth(-0.02, 0.02, nl) + 0.4 * smooth(0.48, 0.52, nl)
        sheen = 0.4 * power(maximum(1.0 - sat(nv), 1e-6), 2.5)
        sheen = sheen + 0.3 * power(maximum(halfway(nl, nv, lv), 0.2), GLOSS)
        return (
            sheen + SHADE[0] + lit * (COLOR[0] - SHADE[0]),
            sheen + SHADE[1] + lit * (COLOR[1] - SHADE[1]),
            sheen + SHADE[2] + lit * (COLOR[2] - SHADE[2]),
        )

    looks = {"Toon": toon, "BlinnPhong": blinn_phong, "Laser": laser_look, "own formula": own}
    terms = {term.__name__: term for term in (ndotl, ndoth, fresnel, rim, laser)}
    return {name: jit(function) for name, function in {**looks, **terms}.items()}
