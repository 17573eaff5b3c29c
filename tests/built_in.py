"""The name of every built-in look, so that a new one joins the gallery and the sweep."""

import toonshade as ts
from toonshade.materials.definition import Kind

LOOKS = [name for name in ts.__all__ if name[0].isupper() and isinstance(getattr(ts, name), Kind)]
