import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

ONE_CORE = ["--device", "serial"]
BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture
def lab(orrery):
    orrery.program = str(Path(orrery.program).with_name("orrery-lab"))
    return orrery


def rows_by_study(report):
    return {study["name"]: study["rows"] for study in report["studies"]}


def chart_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def test_neither_program_needs_nvidias_libraries_to_start(lab):
    for name in ["orrery", "orrery-lab"]:
        program = Path(lab.program).with_name(name)
        linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        assert "libc.so" in linked
        assert not any(library in linked for library in ["cublas", "cusparse", "libcuda"])


def test_without_a_gpu_the_cpu_rows_run_and_asking_for_one_is_an_error(lab, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    report = lab.json("vector", "--size", "1000,100", "--threads", 2, "--svg", "vector.svg")
    for rows in rows_by_study(report).values():
        assert [(row["precision"], row["device"], row["size"]) for row in rows] == [
            (precision, device, size)
            for precision in ["single", "double"]
            for device in ["serial", "threads"]
            for size in [100, 1000]
        ]
        assert all(row["passed"] and row["share_of_roof"] > 0 for row in rows)
        assert rows[2]["speed_up"] == pytest.approx(rows[0]["seconds"] / rows[2]["seconds"])
    assert report["notes"][0].startswith("The GPU is left out")
    assert "dot, double" in chart_text(lab.folder / "vector.svg")
    assert "no GPU" in lab("vector", "--device", "gpu", status=2).stderr


def test_matmul_prints_a_table_for_all_three_kinds_of_number(lab):
    table = lab("matmul", "--size", 33, *ONE_CORE).stdout
    rows = [line.split() for line in table.splitlines() if line.endswith(" ok")]
    assert [(row[0], row[3], row[-2]) for row in rows] == [
        (number, "33", "0") for number in ["single", "double", "integer"]
    ]


def test_floats_part_only_once_products_pass_two_to_the_24th(lab):
    report = lab.json("matmul", "--size", "128,2048,2304", "--precision", "single", *ONE_CORE)
    small, exact_products, rounded_products = report["parting"]
    assert small["exact"] == 0
    assert exact_products["exact"] > 0 and exact_products["cpu_with_fma"] == 0
    assert rounded_products["cpu_with_fma"] > 0


def test_a_matrix_market_file_gets_the_solver_that_suits_it(lab):
    (lab.folder / "même.mtx").write_text(BANNER + "2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 3\n")
    (lab.folder / "lopsided.mtx").write_text(BANNER + "2 2 3\n1 1 4\n1 2 1\n2 2 3\n")
    for name, method in [("même.mtx", "cg"), ("lopsided.mtx", "gmres")]:
        studies = rows_by_study(lab.json("sparse", name, *ONE_CORE))
        assert list(studies) == ["spmv", method]
        single, double = studies[method]
        assert double["iterations"] == 2 and double["residual"] < 1e-10
        assert single["error"] < 1e-5 and double["error"] < 1e-10


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("2 2 2\n1 1 1\n2 x 1\n", [], "a.mtx, line 4: the column must be"),
        ("2 3 1\n1 1 1\n", [], "need a square matrix"),
        ("2 2 1\n1 1 1\n", [], "zero on the diagonal in row 2"),
        ("2 2 3\n1 1 4\n1 2 1\n2 2 3\n", ["--solver", "cg"], "not symmetric"),
        ("1 1 1\n1 1 1e60\n", [], "too large for single precision"),
        ("1 1 1\n1 1 1\n", ["--size", 4], "--size is for generated matrices"),
    ],
)
def test_a_matrix_that_cannot_be_solved_is_refused(lab, body, options, cause):
    (lab.folder / "a.mtx").write_text(BANNER + body)
    assert cause in lab("sparse", "a.mtx", *options, status=2).stderr


def test_a_solver_that_does_not_converge_fails_after_its_table(lab):
    result = lab("sparse", "poisson", "--size", 8, "--max-iterations", 4, *ONE_CORE, status=1)
    assert "FAILED" in result.stdout
    assert "no convergence: after 4 iterations" in result.stderr


def test_the_long_bragg_reflectors_match_their_transfer_matrices(lab):
    report = lab.json(
        "maxwell", "--only", "bragg20,bragg35", "--precision", "single", "--svg", "s.svg", *ONE_CORE
    )
    for (row,) in rows_by_study(report).values():
        assert row["s_error"] < 0.02 and row["power_imbalance"] < 0.002
    assert dict(report["plots"][-1]["series"]["S11"])[10.0] > 0.999
    assert "35 layers: signals" in chart_text(lab.folder / "s.svg")


def test_rayleigh_taylor_writes_frames_and_keeps_those_that_exist(lab):
    command = ["rayleigh-taylor", "--only", "sod", "--columns", 48, "--frames", 2, *ONE_CORE]
    (film,) = lab.json(*command, "--output", "mix.png")["film"]
    assert film["mass_error"] < 1e-5
    first, second = sorted(lab.folder.glob("mix-*.png"))
    picture = second.read_bytes()
    assert picture.startswith(b"\x89PNG") and picture != first.read_bytes()
    first.unlink()
    assert "--force" in lab(*command, "--output", "mix.png", status=2).stderr
    assert not first.exists() and second.read_bytes() == picture


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_rayleigh_taylor_writes_a_video(lab):
    film = ["--columns", 32, "--frames", 3, "--output", "mix.mp4"]
    lab("rayleigh-taylor", "--only", "sod", *film, *ONE_CORE)
    probe = "ffprobe -v error -show_entries stream=width,height,nb_frames -of csv=p=0 mix.mp4"
    assert subprocess.check_output(probe.split(), cwd=lab.folder, text=True).strip() == "960,540,3"
    assert [path.name for path in lab.folder.iterdir()] == ["mix.mp4"]


def test_the_roofline_holds_every_experiment_and_the_n_body_kernel(lab):
    report = lab.json("roofline", "--precision", "single", "--svg", "roof.svg", *ONE_CORE)
    (plot,) = report["plots"]
    intensity = {name: points[0][0] for name, points in plot["series"].items() if name != "roof"}
    order = ["saxpy", "sparse", "dot", "maxwell", "rayleigh-taylor", "matmul", "n-body"]
    assert sorted(intensity, key=intensity.get) == order
    assert intensity["saxpy"] == pytest.approx(1 / 6)
    assert "n-body" in chart_text(lab.folder / "roof.svg")


@pytest.mark.parametrize(
    "command",
    [
        "matmul --size 0",
        "matmul --size 8,,9",
        "vector --size nan",
        "vector --threads -1",
        "vector --precision integer",
        "vector --device tpu",
        "sparse --tolerance inf",
        "sparse --restart 0",
        "sparse --max-iterations 1.5",
        "sparse --solver jacobi",
        "maxwell --only bragg5",
        "maxwell --size 8 --only coax",
        "maxwell --size 10000",
        "rayleigh-taylor --until nan",
        "rayleigh-taylor --frames 3",
        "rayleigh-taylor --output film.gif",
    ],
)
def test_a_bad_option_is_refused_by_name(lab, command):
    words = command.split()
    assert words[1] in lab(*words, status=2).stderr
