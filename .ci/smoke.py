"""Uses an installed toonshade as a newcomer would, and prints a digest of each picture."""

import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

import toonshade as ts

GOLDEN_TEST = """
import toonshade as ts

def test_ball(toon_golden):
    toon_golden(ts.ball(16).shade(ts.Toon()))
"""


def run(*command):
    subprocess.run(command, check=True, stdout=sys.stderr)


def check_data_files():
    """Every file of the package, such as its shaders and scripts, must have been installed."""
    source, installed = Path(__file__).resolve().parents[1] / "toonshade", Path(ts.__file__).parent
    for path in source.rglob("*.*"):
        if path.suffix not in (".pyc", ".so", ".pyd"):
            assert (installed / path.relative_to(source)).exists(), f"{path} is not installed"


def use_everything():
    run(Path(sysconfig.get_path("scripts"), "toonshade"), "demo")
    [demo] = Path().glob("*.png")
    assert np.asarray(ts.Image.load(demo)).std() > 10, "the demo is blank"
    for look in (ts.Toon(), ts.Laser(), ts.MToon()):
        image = ts.render(ts.shapes.knot(), look, size=128, outline=1, floor=True)
        print(look.name, hashlib.sha256(np.asarray(image)).hexdigest())
    ts.export.unity(ts.Toon(), "Toon")
    Path("test_ball.py").write_text(GOLDEN_TEST)
    run(sys.executable, "-m", "pytest", "-q", "--toon-update")
    assert Path("baseline/test_ball/test_ball.png").exists()


if __name__ == "__main__":
    check_data_files()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        use_everything()
