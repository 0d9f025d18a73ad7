import os


def test_json_describes_every_device(orrery):
    devices = orrery.json("devices")
    assert devices["cpu"]["cores"] >= 1
    assert devices["cpu"]["vector_target"]
    assert devices["gpus"] or devices["why_no_gpu"]
    assert devices["gl"] or devices["why_no_gl"]
    for gpu in devices["gpus"]:
        assert gpu["peak_single_flops"] > gpu["peak_double_flops"] > 0
        assert 0 < gpu["bytes_per_single_flop"] < 1


def test_with_no_gpu_and_no_opengl_it_says_why(orrery):
    bare = os.environ | {"CUDA_VISIBLE_DEVICES": "", "__EGL_VENDOR_LIBRARY_FILENAMES": ""}
    text = orrery("devices", env=bare).stdout
    assert "vector target" in text
    assert "GPU      none to use: " in text
    assert "OpenGL   none: " in text
    assert "Interop  not in use: " in text
