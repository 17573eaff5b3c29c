"""Seeded random looks, each with its own float64 NumPy answer.

formula = RandomFormula(seed)          # formula.source is its text
inputs = random_surface(seed, 500)     # keywords of Material.shade
formula.check(formula.material.shade(**inputs), inputs)
"""

import random
from typing import Any, NamedTuple

import numpy as np
import reference as ref

import toonshade as ts

FIELDS = {"normal": 3, "view": 3, "light": 3, "albedo": 3, "position": 3, "uv": 2, "shadow": 1}
DIRECTIONS = ("normal", "view", "light")
PARAMETERS = {"gain": (0.625,), "tint": (0.75, 0.25, 0.5)}


class Operation(NamedTuple):
    """In `sizes`, each letter is an argument and the last the result: a digit is that width, n is
    the step's own width, and m is either that or a scalar."""

    text: str
    sizes: str
    answer: Any  # of (pixels, width) arrays


def _scalar(term, *fixed):
    return lambda *vectors: term(*vectors, *fixed)[:, None]


# Each keeps its arguments within its domain, so that every result is finite, and keeps its jumps
# away from the round numbers that other steps often give.
OPERATIONS = [
    Operation("{} + {}", "nmn", np.add),
    Operation("{} - {}", "mnn", np.subtract),
    Operation("{} * {}", "nmn", np.multiply),
    Operation("{} * {} + {}", "mnmn", lambda a, b, c: a * b + c),
    Operation("{} / (abs({}) + 0.5)", "nmn", lambda a, b: a / (abs(b) + 0.5)),
    Operation("{} % (abs({}) + 0.31)", "nmn", lambda a, b: a % (abs(b) + 0.31)),
    Operation("np.mod({} + 0.03, -0.7)", "nn", lambda a: (a + 0.03) % -0.7),
    Operation("({} + 0.03) // 0.4", "nn", lambda a: (a + 0.03) // 0.4),
    Operation("1 - {}", "nn", lambda a: 1 - a),
    Operation("-{}", "nn", np.negative),
    Operation("np.abs({})", "nn", np.abs),
    Operation("np.sign(np.round({} * 1.9))", "nn", lambda a: np.sign(np.round(a * 1.9))),
    Operation("np.floor({} * 4 + 0.3)", "nn", lambda a: np.floor(a * 4 + 0.3)),
    Operation("np.ceil({} - 0.3)", "nn", lambda a: np.ceil(a - 0.3)),
    Operation("np.round({} * 2.1)", "nn", lambda a: np.round(a * 2.1)),
    Operation("np.minimum({}, {})", "nmn", np.minimum),
    Operation("np.maximum({}, {})", "mnn", np.maximum),
    Operation("np.clip({}, -0.5, {})", "nmn", lambda a, b: np.clip(a, -0.5, b)),
    Operation("np.where({} < {}, {}, 0.25)", "mmnn", lambda a, b, c: np.where(a < b, c, 0.25)),
    Operation("np.where({} >= 0.4, {}, {})", "nmmn", lambda a, b, c: np.where(a >= 0.4, b, c)),
    Operation("({} > 0.2) & ({} <= 0.6)", "nmn", lambda a, b: (a > 0.2) & (b <= 0.6)),
    Operation("(round({}) == 0) | ~({} < 0.6)", "nmn", lambda a, b: (a.round() == 0) | (b >= 0.6)),
    Operation("np.round({}) != 1", "nn", lambda a: a.round() != 1),
    Operation("{} ** 2", "nn", lambda a: a**2),
    Operation("np.power({}, 3)", "nn", lambda a: a**3),
    Operation("{} ** 1.5", "nn", lambda a: ref.power(a, 1.5)),
    Operation("np.power({}, ts.saturate({}))", "nmn", lambda a, b: ref.power(a, ref.saturate(b))),
    Operation("np.sqrt(abs({}))", "nn", lambda a: np.sqrt(abs(a))),
    Operation("np.exp(-abs({}))", "nn", lambda a: np.exp(-abs(a))),
    Operation("np.log(abs({}) + 0.125)", "nn", lambda a: np.log(abs(a) + 0.125)),
    Operation("np.sin({} * 3)", "nn", lambda a: np.sin(a * 3)),
    Operation("np.cos({})", "nn", np.cos),
    Operation("np.arccos(np.clip({}, -1, 1))", "nn", lambda a: np.arccos(np.clip(a, -1, 1))),
    Operation("np.arctan2({}, {})", "nmn", lambda y, x: np.arctan2(y + 0.0, x + 0.0)),
    Operation("ts.saturate({})", "nn", ref.saturate),
    Operation("ts.frac({} + 0.3)", "nn", lambda a: ref.frac(a + 0.3)),
    Operation("ts.step({}, {})", "mnn", ref.step),
    Operation("ts.smoothstep({}, {}, {})", "mmnn", ref.smoothstep),
    Operation("ts.lerp({}, {}, {})", "nmmn", ref.lerp),
    Operation("ts.srgb_to_linear({})", "nn", ref.srgb_to_linear),
    Operation("ts.linear_to_srgb({})", "nn", ref.linear_to_srgb),
    Operation("ts.cel({}, 0.125, {})", "nmn", lambda a, b: ref.cel(a, 0.125, b)),
    Operation("ts.dot({}, {})", "nn1", _scalar(ref.dot)),
    Operation("ts.length({})", "n1", _scalar(ref.length)),
    Operation("ts.normalize({})", "nn", ref.normalize),
    Operation("ts.cross({}, {})", "333", ref.cross),
    Operation("ts.reflect({}, {})", "333", ref.reflect),
    Operation("ts.hsv_to_rgb({})", "33", ref.hsv_to_rgb),
    Operation("ts.ndotl({}, {})", "331", _scalar(ref.ndotl)),
    Operation("ts.half_vector({}, {})", "333", ref.half_vector),
    Operation("ts.ndoth({}, {}, {})", "3331", _scalar(ref.ndoth)),
    Operation("ts.phong({}, {}, {}, 3.5)", "3331", _scalar(ref.phong, 3.5)),
    Operation("ts.toon_specular({}, {}, {}, 3)", "3331", _scalar(ref.toon_specular, 3)),
    Operation("ts.rim({}, {}, {}, 0.5, 0.25, 0.25)", "3331", _scalar(ref.rim, 0.5, 0.25, 0.25)),
    Operation("ts.fresnel({}, {}, 0.25)", "331", _scalar(ref.fresnel, 0.25)),
    Operation(
        "ts.laser({}, {}, 2, 0.25, 2, 1, 1)", "333", lambda n, v: ref.laser(n, v, 2, 0.25, 2, 1, 1)
    ),
    Operation("ts.vec3({}, {})", "213", lambda *parts: np.hstack(parts)),
    Operation("ts.vec4({}, {})", "134", lambda *parts: np.hstack(parts)),
]


def random_surface(seed, count):
    """float32 buffers of `count` pixels for each of FIELDS. Directions are of unit length."""
    rng = np.random.default_rng(seed)
    fields = {name: rng.random((count, width)) for name, width in FIELDS.items()}
    fields.update({name: ref.normalize(rng.normal(size=(count, 3))) for name in DIRECTIONS})
    fields.update(position=4 * fields["position"] - 2, shadow=fields["shadow"][:, 0])
    return {name: value.astype(np.float32) for name, value in fields.items()}


class RandomFormula:
    """A look of `steps` random operations, in which every step counts towards the result."""

    def __init__(self, seed, steps=12):
        self._rng = random.Random(seed)
        self._widths = {f"s.{name}": width for name, width in FIELDS.items()}
        self._widths.update({name: len(value) for name, value in PARAMETERS.items()})
        self._steps, self._unread = [], []
        for _ in range(steps):
            self._add(self._rng.choice(OPERATIONS), self._rng.randint(1, 4))
        while len(self._unread) > 1 or self._widths[self._unread[0]] != 3:
            self._add(OPERATIONS[0], 3, self._unread[:2] if self._unread[1:] else self._unread * 2)
        self.operations = [op for _, op, _ in self._steps]
        lines = [
            f"    {name} = {op.text.format(*[f'{source}.{parts}' for source, parts in args])}"
            for name, op, args in self._steps
        ]
        defaults = f"gain={PARAMETERS['gain'][0]}, tint=ts.Color({PARAMETERS['tint']})"
        head = f"def formula_{seed}(s, {defaults}):"
        self.source = "\n".join([head, *lines, f"    return {self._unread[0]}"])
        scope = {"np": np, "ts": ts, "__name__": __name__}
        exec(self.source, scope)
        self.material = ts.material(scope[f"formula_{seed}"])()

    def _add(self, op, width, sources=None):
        rng, name = self._rng, f"v{len(self._steps)}"
        sizes = [{"n": width, "m": rng.choice([1, width])}.get(x) or int(x) for x in op.sizes]
        args = []
        for index, size in enumerate(sizes[:-1]):
            fitting = [x for x, has in self._widths.items() if has >= size and x not in dict(args)]
            fresh = [x for x in fitting if x in self._unread]
            pool = fresh if fresh and rng.random() < 0.7 else fitting or list(self._widths)
            source = sources[index] if sources else rng.choice(pool)
            letters = "xyzw"[: self._widths[source]]
            if size != len(letters) or rng.random() < 0.3:
                letters = "".join(rng.sample(letters * -(-size // len(letters)), size))
            args.append((source, letters))
            self._unread = [other for other in self._unread if other != source]
        self._steps.append((name, op, args))
        self._unread.append(name)
        self._widths[name] = sizes[-1]

    def _evaluate(self, inputs, disturb):
        count = len(inputs["normal"])
        values = {f"s.{name}": ref.floats(inputs[name]).reshape(count, -1) for name in FIELDS}
        values.update({f"s.{name}": ref.normalize(inputs[name]) for name in DIRECTIONS})
        values.update({name: np.tile(value, (count, 1)) for name, value in PARAMETERS.items()})
        for name, op, args in self._steps:
            arrays = [values[source][:, list(map("xyzw".index, parts))] for source, parts in args]
            values[name] = ref.floats(op.answer(*map(disturb, arrays)))
        return values[name]

    def expected(self, inputs, rounding=1e-6):
        """The (pixels, 3) answer, and how far it moves when each step's arguments are off by about
        `rounding`. That is large beside a jump, where no float32 result can be held to it."""
        answer = self._evaluate(inputs, lambda x: x)
        spread = np.zeros_like(answer)
        for trial in range(12):
            rng, size = np.random.default_rng(trial // 2), rounding * (-1) ** trial

            def disturb(x, rng=rng, size=size):
                return x + size * rng.uniform(-1, 1, x.shape) * (abs(x) + 0.25) * (x != 0)

            spread = np.maximum(spread, abs(self._evaluate(inputs, disturb) - answer))
        return answer, spread

    def check(self, actual, inputs, tolerance=1e-3, rounding=1e-6):
        """Asserts that (pixels, 3) `actual` is the answer wherever that is well conditioned, and
        returns the fraction of the numbers for which it is."""
        answer, spread = self.expected(inputs, rounding)
        allowed = tolerance * np.maximum(abs(answer), 1)
        steady = spread < allowed / 2
        wrong = steady & ~(abs(actual - answer) <= allowed)
        assert not wrong.any(), f"{actual[wrong]} should be {answer[wrong]} in\n{self.source}"
        return steady.mean()
