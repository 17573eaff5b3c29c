import numpy as np
import pytest
import reference as ref

import toonshade as ts


@pytest.mark.parametrize("space", ["linear", "gamma"])
def test_a_matcap_shades_like_its_look(space):
    look, light = ts.Phong("tomato", gloss=5), (0.8, -0.3, 0.5)
    image = ts.export.matcap(look, 400, light=light, color_space=space, dtype=np.float32)
    ball = ts.ball(64)
    normals = ball.normal[ball.normal[..., 2] > 0.2]
    baked = ts.Matcap(ts.Texture(ref.in_space(image, space))).shade(normals, color_space=space)
    assert abs(baked - look.shade(normals, light=light, color_space=space)).max() < 0.005


def test_it_is_opaque_with_no_fringe():
    assert (np.asarray(ts.export.matcap(ts.Unlit("#ff8040"), 33)) == (255, 128, 64, 255)).all()


def test_a_see_through_look_is_baked_over_a_background():
    dye = ts.Unlit(0.5).with_options(blend="multiply")
    image = ts.export.matcap(dye, 4, background=(1.0, 0.5, 0.0), dtype=np.float32)
    assert (np.asarray(image) == (0.5, 0.25, 0, 1)).all()


def test_what_a_matcap_cannot_hold_is_named():
    look = ts.material(lambda s: s.uv.x)
    with pytest.raises(ValueError, match=r"reads s\.uv"):
        ts.export.matcap(look)
    assert np.asarray(ts.export.matcap(look, 2, uv=(1.0, 0.0))).min() == 255
    with pytest.raises(ValueError, match="size must be from 1"):
        ts.export.matcap(ts.Toon, 0)
