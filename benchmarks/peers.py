"""Each peer, set up to run a formula of peer_formulas.py.

A peer is a function of (name, normal, view). It returns a call for its best case, with the data
resident and planar, and a call that goes from NumPy buffers to a NumPy buffer.
"""

import ctypes
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from peer_formulas import formulas

Calls = tuple[Callable[[], Any], Callable[[], Any]]


def _library(module: Any, rsqrt: Any, **others: Any) -> SimpleNamespace:
    names = {"power", "minimum", "maximum", "floor", "absolute"} - others.keys()
    return SimpleNamespace(rsqrt=rsqrt, **others, **{name: getattr(module, name) for name in names})


def _planes(normal: Any, view: Any) -> list[Any]:
    return [np.ascontiguousarray(v[..., k]).ravel() for v in (normal, view) for k in range(3)]


def _on_planes(run: Callable[..., Any], normal: Any, view: Any) -> Calls:
    resident = _planes(normal, view)
    return lambda: run(*resident), lambda: np.stack(run(*_planes(normal, view)), axis=-1)


def with_numpy(name: str, normal: Any, view: Any) -> Calls:
    return _on_planes(formulas(_library(np, lambda x: 1 / np.sqrt(x)))[name], normal, view)


def with_jax(name: str, normal: Any, view: Any) -> Calls:
    import jax
    import jax.numpy as jnp

    def power(x: Any, y: float) -> Any:  # XLA vectorises these two, but not its pow
        return jnp.exp(y * jnp.log(x))

    formula = formulas(_library(jnp, jax.lax.rsqrt, power=power))[name]
    planar = jax.jit(formula)
    packed = jax.jit(
        lambda n, v: jnp.stack(formula(*jnp.unstack(n, axis=-1), *jnp.unstack(v, axis=-1)), -1)
    )
    resident = [jnp.asarray(plane) for plane in _planes(normal, view)]
    return lambda: jax.block_until_ready(planar(*resident)), lambda: np.asarray(
        packed(normal, view)
    )


def with_drjit(name: str, normal: Any, view: Any) -> Calls:
    import drjit as dr
    from drjit.llvm import Array3f, Float

    # These are one instruction each, where dr.minimum and dr.maximum also look after NaN.
    minimum, maximum = lambda a, b: dr.select(a < b, a, b), lambda a, b: dr.select(a > b, a, b)
    formula = formulas(_library(dr, dr.rsqrt, absolute=dr.abs, minimum=minimum, maximum=maximum))[
        name
    ]
    resident = [Float(plane) for plane in _planes(normal, view)]

    def run() -> Any:
        result = formula(*resident)
        dr.eval(result)
        dr.sync_thread()
        return result

    def converting() -> Any:
        n, v = (dr.unravel(Array3f, Float(buffer.ravel())) for buffer in (normal, view))
        result = formula(*n, *v)
        return (dr.ravel(Array3f(*result)) if len(result) == 3 else result[0]).numpy()

    return run, converting


def with_numba(name: str, normal: Any, view: Any) -> Calls:
    import numba

    jit = numba.njit(fastmath=True, error_model="numpy", forceinline=True)
    single = numba.float32
    library = _library(
        np,
        jit(lambda x: single(1) / np.sqrt(single(x))),
        power=jit(lambda x, y: single(x) ** single(y)),
        minimum=jit(lambda a, b: min(single(a), single(b))),
        maximum=jit(lambda a, b: max(single(a), single(b))),
    )
    formula = formulas(library, jit)[name]
    width = len(formula(*np.ones(6, np.float32)))

    @numba.njit(parallel=True, fastmath=True, error_model="numpy")
    def shade(n: Any, v: Any, out: Any) -> Any:
        for i in numba.prange(len(n) // 3):
            j = 3 * i
            result = formula(n[j], n[j + 1], n[j + 2], v[j], v[j + 1], v[j + 2])
            for k in range(width):
                out[width * i + k] = result[k]
        return out

    out = np.empty(normal.size // 3 * width, np.float32)
    flat = normal.ravel(), view.ravel()
    return lambda: shade(*flat, out), lambda: shade(*flat, np.empty_like(out))


class _Text:
    """An expression for numexpr. It has no variables, so each clamp, power or root is evaluated
    into an array of its own, and the arithmetic between them is fused."""

    def __init__(self, text: str) -> None:
        self.text = text


def with_numexpr(name: str, normal: Any, view: Any) -> Calls:
    import numexpr

    values: dict[str, Any] = {}
    steps: list[tuple[str, str]] = []

    def spell(x: Any) -> str:
        if not isinstance(x, _Text):
            values[f"c{len(values)}"] = np.float32(x)
        return x.text if isinstance(x, _Text) else f"c{len(values) - 1}"

    def fused(form: str) -> Callable[..., _Text]:
        return lambda *args: _Text(form.format(*map(spell, args)))

    def stored(form: str, *args: Any) -> _Text:
        steps.append((f"t{len(steps)}", fused(form)(*args).text))
        return _Text(steps[-1][0])

    for method, sign in {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}.items():
        setattr(_Text, f"__{method}__", fused(f"({{0}} {sign} {{1}})"))
        setattr(_Text, f"__r{method}__", fused(f"({{1}} {sign} {{0}})"))
    library = SimpleNamespace(
        rsqrt=lambda x: stored("{} / sqrt({})", 1, x),
        minimum=partial(stored, "minimum({}, {})"),
        maximum=fused("maximum({}, {})"),
        power=partial(stored, "{} ** {}"),
        floor=fused("floor({})"),
        absolute=fused("abs({})"),
    )
    names = ["nx", "ny", "nz", "vx", "vy", "vz"]
    results = [stored("{}", x).text for x in formulas(library)[name](*map(_Text, names))]
    for target, text in steps[::-1]:  # drops the steps that no result needs
        if target not in results and not any(re.search(rf"{target}\b", t) for _, t in steps):
            steps.remove((target, text))

    def run(*planes: Any) -> Any:
        values.update(zip(names, planes, strict=True))
        for target, text in steps:
            values[target] = numexpr.evaluate(text, values, out=values.get(target))
        return [values[target] for target in results]

    return _on_planes(run, normal, view)


PEERS = {
    "Dr.Jit": with_drjit,
    "JAX": with_jax,
    "Numba": with_numba,
    "numexpr": with_numexpr,
    "NumPy": with_numpy,
}


@cache
def _floor_function() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("floor.c"), Path(folder, "floor.so")
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        function = ctypes.CDLL(str(library)).move_bytes
    function.argtypes = [*[ctypes.c_void_p] * 3, ctypes.c_ssize_t, ctypes.c_int, ctypes.c_int]
    return function


def floor(first: Any, second: Any, width: int, streamed: bool) -> Callable[[], Any]:
    pixels = first.size // 3
    out = np.zeros(pixels * width + 16, np.float32)
    out = out[-out.ctypes.data % 64 // 4 :]
    addresses = first.ctypes.data, second.ctypes.data
    return lambda: _floor_function()(*addresses, out.ctypes.data, pixels, width, streamed)
