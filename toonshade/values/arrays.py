"""Arrays that may be tiny, for which NumPy's reductions take longer to start than to run."""

from typing import Any

from numpy.typing import NDArray

from toonshade import _toonshade


def extremes(array: NDArray[Any]) -> tuple[Any, Any]:
    """The least and the greatest as Python numbers: NaN if there is one, and 0 for none."""
    if not array.size:
        return 0, 0
    if array.strides == (0,):  # one value, many times
        array = array[:1]
    return _toonshade.extremes(array) or (array.min().item(), array.max().item())
