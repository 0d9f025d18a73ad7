"""WebGL counts a box's density and draws its matter."""

import matplotlib.image
import numpy as np
import pytest

WITHOUT_FLOAT_SUMS = """
const { getExtension, getSupportedExtensions } = WebGL2RenderingContext.prototype;
const kept = (name) => name !== "EXT_float_blend" && name !== "OES_texture_float_linear";
Object.assign(WebGL2RenderingContext.prototype, {
  getExtension(name) { return kept(name) ? getExtension.call(this, name) : null; },
  getSupportedExtensions() { return getSupportedExtensions.call(this).filter(kept); },
});
"""


@pytest.mark.parametrize("script", ["", WITHOUT_FLOAT_SUMS], ids=["floats", "half floats"])
def test_a_box_is_blue_between_warm_halos(browse, script):
    query = {"scene": "cosmic-web", "bodies": 4096, "solver": "mesh", "set": "redshift=0"}
    tab = browse(query, script=script, size=(640, 480))
    tab.wait_until(lambda status: status["step"] > 2)
    tab.press("Space")
    picture = matplotlib.image.imread(tab.download(lambda: tab.tap("F12")))[60:400, 160:480]
    red, green, blue = picture[..., 0], picture[..., 1], picture[..., 2]
    assert np.mean((blue > 0.15) & (blue > 2 * red)) > 0.2
    assert np.count_nonzero((red > 0.4) & (red > 1.3 * green)) > 50
