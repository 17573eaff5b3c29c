"""Checks for test suites. The `toon_golden` fixture is in the pytest plugin, pytest_toonshade."""

from toonshade.testing.images import assert_images_close
from toonshade.testing.sweep import check_material

__all__ = ["assert_images_close", "check_material"]
