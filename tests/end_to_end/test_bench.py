import csv
import io
import xml.etree.ElementTree as ET

import pytest

SMALL = ["bench", "--device", "cpu", "--threads", 1, "--solver", "direct", "--rounding", "fast"]


def test_json_figures_follow_from_each_other(orrery):
    report = orrery.json(*SMALL, "--bodies", "200,100")
    rows = report["results"]
    assert [(r["precision"], r["kernel"], r["bodies"]) for r in rows] == [
        (precision, kernel, bodies)
        for precision in ("single", "double")
        for kernel in ("serial", "tuned")
        for bodies in (100, 200)
    ]
    for row in rows:
        rate = 4 * row["bodies"] ** 2 / row["seconds_per_step"]
        assert row["interactions_per_second"] == pytest.approx(rate)
        assert row["gflops"] == pytest.approx(rate * report["flops_per_interaction"] / 1e9)
        assert 0 < row["force_error_p99"] < (2e-6 if row["precision"] == "single" else 1e-14)
    assert rows[2]["speed_up"] == pytest.approx(
        rows[0]["seconds_per_step"] / rows[2]["seconds_per_step"]
    )


def test_csv_and_chart(orrery, tmp_path):
    result = orrery(*SMALL, "--precision", "single", "--bodies", "16,64", "--csv", "--svg", "a.svg")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["bodies"] for row in rows] == ["16", "64", "16", "64"]
    words = "".join(ET.parse(tmp_path / "a.svg").getroot().itertext())
    assert "CPU serial" in words
    assert "seconds per rk4 step" in words
    assert "--force" in orrery(*SMALL, "--svg", "a.svg", status=2).stderr


def test_what_would_take_too_long_is_skipped(orrery):
    table = orrery(*SMALL, "--bodies", "16,1000000", "--seconds", 20).stdout
    assert "1,000,000" not in table
    assert "4 points were skipped" in table


@pytest.mark.parametrize(
    ("flag", "value"), [("--bodies", "0"), ("--seconds", "nan"), ("--precision", "half")]
)
def test_bad_flags_are_named(orrery, flag, value):
    assert flag in orrery("bench", flag, value, status=2).stderr


def test_the_planets_benchmarks_give_rates_and_errors(orrery):
    report = orrery.json("bench", "--planets", "--device", "cpu", "--bodies", 32, "--seconds", 0.2)
    rows = {row["name"]: row for row in report["results"]}
    for name in ("eight planets", "test particles", "planetesimals", "ensemble", "with MEGNO"):
        assert rows[name]["steps_per_second"] > 0
        assert rows[name]["relative_energy_error"] < 1e-7
    for name in ("two giants", "giants, MEGNO"):
        assert rows[name]["steps_per_second"] > 0
        assert rows[name]["relative_energy_error"] < 1e-4
    assert rows["outer planets"]["position_error"] < 1e-5
    assert rows["Jupiter flyby"]["position_error"] < 5e-5


def test_the_recording_benchmark_gives_its_ratios_and_leaves_nothing(orrery, tmp_path):
    report = orrery.json("bench", "--recording", "--device", "cpu", "--threads", 1, "--bodies", 500)
    assert (report["bodies"], report["frames"]) == (500, 101)
    assert report["bytes"] > 101 * 500 * 24
    slower = max(report["steps_seconds"], report["writing_seconds"])
    assert report["recording_ratio"] == pytest.approx(report["recording_seconds"] / slower)
    assert report["replay_ratio"] == pytest.approx(
        report["replay_seconds"] / report["reading_seconds"]
    )
    assert list(tmp_path.iterdir()) == []
    assert "--svg" in orrery("bench", "--recording", "--svg", "a.svg", status=2).stderr
