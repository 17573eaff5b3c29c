"""Arrays that may be tiny, for which NumPy's reductions take longer to start than to run."""

from typing import Any

from numpy.typing import NDArray


def extremes(array: NDArray[Any]) -> tuple[Any, Any]:
    """The least and the greatest as Python numbers: NaN if there is one, and 0 for none."""
    if array.size > 4096:  # argmin copies what is read-only or strided
        return array.min().item(), array.max().item()
    return (array.item(array.argmin()), array.item(array.argmax())) if array.size else (0, 0)
