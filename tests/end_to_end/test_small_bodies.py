"""Asteroids and comets: their own forces, their perturbers and their clones, against JPL."""

import csv
import io
import json

import h5py
import numpy as np
import pytest
from reading import INPUT, KM, final, table, write
from small_bodies import APOPHIS, APOPHIS_MODEL, apophis_covariance, write_answer

NEAR_EARTH = ["--approaches", "Earth:0.1au", "--until", "2029-05-01"]
CATALOGUE = """full_name,epoch,a,e,i,om,w,ma,A1,A2,A3,DT
rock,2451545,1.1,.2,3,40,60,100,,-2e-9,,
67P/Churyumov-Gerasimenko,2451545,3.46,.64,7,50,12,350,1e-7,-7e-9,3e-8,45
plain,2451545,2,.1,3,40,60,100,,,,
"""


def observed(orrery, *words):
    return list(csv.DictReader(io.StringIO(orrery("observe", *words).stdout)))


def test_with_the_perturbers_asteroids_end_within_two_km_of_assist(orrery):
    added = ["--add", "asteroids", "--add", INPUT / "main_belt.csv"]
    end = final(orrery, "solar-system-moon", *added, "--until", "JD2464653")[:, 1:4]
    expected = np.loadtxt(
        INPUT / "main_belt.final.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)
    )
    misses = np.linalg.norm(end[27:] - expected, axis=1) / KM
    assert np.median(misses) < 2
    assert misses.max() < 3
    ceres_in_jpls_ephemeris = [0.5248213239141866, 2.433650607030402, 1.0440482447194528]
    assert np.linalg.norm(end[10] - end[0] - ceres_in_jpls_ephemeris) < 20 * KM


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("ceres", "other"), [("(1) Ceres", "Ceresa"), ("00001", "00004")])
def test_a_catalogues_own_ceres_is_not_there_twice(orrery, order, ceres, other):
    rows = [f"{ceres},2.7665,.0784,10.58,80.5,73.9,6.2", f"{other},2,.1,3,4,5,6"]
    write(orrery, "belt.csv", "\n".join(["name,a,e,i,node,peri,M", *rows]))
    first, second = ["asteroids", "belt.csv"][::order]
    end = final(orrery, "solar-system", "--add", first, "--add", second, "--steps", 1)
    assert len(end) == 9 + 17 + 1
    assert (end[:, 0] > 0).sum() == 9 + 17


def test_a_ceres_under_another_name_is_named_when_it_collides(orrery):
    orbit = "2.76649602068,.0783756306,10.58336044,80.49435855,73.92286267,6.17666"
    write(orrery, "twin.csv", f"name,a,e,i,node,peri,M\nDouble,{orbit}")
    added = ["--add", "asteroids", "--add", "twin.csv"]
    assert "Ceres and Double" in orrery("run", "solar-system", *added, "--for", 1, status=1).stderr


def test_the_members_of_a_sweep_feel_the_perturbers(orrery, tmp_path):
    write(orrery, "near.csv", "name,a,e,i,node,peri,M\nrock,2.7665,.0784,10.58,80.5,73.9,6.3")
    source = ["solar-system", "--add", "asteroids", "--add", "near.csv", "--until", 300]
    source += ["--integrator", "radau15"]
    orrery("sweep", *source, "--vary", "Ceres.mass=4.719142e-10,0", "--output", "map.h5")
    with h5py.File(tmp_path / "map.h5") as file:
        pulled, free = file["final/position"][:, -1]
    assert np.linalg.norm(pulled - final(orrery, *source)[-1, 1:4]) < 1e-9
    assert np.linalg.norm(pulled - free) > 1e-5


def test_a_catalogues_forces_act_unasked_and_every_output_keeps_them(orrery, tmp_path):
    write(orrery, "sbdb.csv", CATALOGUE)
    write(orrery, "bare.csv", "\n".join(row.rsplit(",", 4)[0] for row in CATALOGUE.splitlines()))
    exact = ["--integrator", "radau15"]
    whole, bare = (
        final(orrery, "solar-system", "--add", name, *exact, "--until", 400)[9:, 1:4]
        for name in ("sbdb.csv", "bare.csv")
    )
    moved = np.linalg.norm(whole - bare, axis=1)
    assert (moved[:2] > 1e-5).all()
    assert moved[2] < 1e-11
    half = ["--until", 200, "--output", "half.h5", "--final", "half.csv"]
    orrery("run", "solar-system", "--add", "sbdb.csv", *exact, *half)
    assert [row["sublimation"] for row in table(tmp_path / "half.csv")[9:]] == ["0", "1", "0"]
    for name in "half.h5", "half.csv":
        end = final(orrery, name, *exact, "--for", 200)[9:, 1:4]
        assert np.abs(end - whole).max() < 1e-9, name


def test_a_simulations_own_accelerations_are_no_forces(orrery):
    write(
        orrery,
        "in.csv",
        "m,X1,X2,X3,V1,V2,V3,A1,A2,A3,DT\n1,0,0,0,0,0,0,1,1,1,x\n0,1,0,0,0,1,0,1,1,1,x",
    )
    assert "non-gravitational" not in orrery("run", "in.csv", "--steps", 1).stdout


def test_clones_of_apophis_spread_as_jpl_says(orrery, tmp_path):
    write_answer(tmp_path / "apophis.json")
    clones = ["--covariance", "apophis.json", "--clones", 40]
    (row,) = observed(orrery, "apophis", *clones, *NEAR_EARTH, "--spread")
    assert (row["body"], row["share"], row["share_that_hits"]) == ("Apophis", "1", "0")
    assert float(row["distance [au]"]) / KM == pytest.approx(38011.45, abs=1)
    # JPL gives 3.3 km for three standard deviations.
    assert float(row["distance_deviation [au]"]) / KM == pytest.approx(1.1, rel=0.35)


def test_clones_have_the_covariance_and_a_sweep_keeps_them(orrery, tmp_path):
    write_answer(tmp_path / "apophis.json")
    scene = ["solar-system-moon", "--date", "JD2459215.5", "--covariance", "apophis.json"]
    orrery("sweep", *scene, "--clones", 1000, "--for", 0.1, "--output", "sweep.h5")
    with h5py.File(tmp_path / "sweep.h5") as file:
        names = []
        file.visit(names.append)
        a1, a2 = (file[next(n for n in names if n.endswith(key))][:] for key in ("A1", "A2"))
    assert a2[0] == APOPHIS_MODEL["A2"]
    assert np.cov(a1, a2) / apophis_covariance()[6:, 6:] == pytest.approx(1, abs=0.5)
    assert np.std(a2) / apophis_covariance()[7, 7] ** 0.5 == pytest.approx(1, abs=0.1)


def test_the_share_that_hits_is_the_same_in_a_sweep_and_in_its_approaches(orrery, tmp_path):
    write_answer(tmp_path / "wide.json", widened=30_000)
    clones = ["apophis", "--covariance", "wide.json", "--clones", 60]
    (row,) = observed(orrery, *clones, *NEAR_EARTH, "--spread")
    rows = observed(orrery, *clones, *NEAR_EARTH)
    fates = orrery.json("sweep", *clones, *NEAR_EARTH[2:], "--stop-on", "collision")["fates"]
    assert fates["collision"] == sum(one["hits"] == "1" for one in rows) > 0
    assert float(row["share_that_hits"]) == pytest.approx(fates["collision"] / 60, rel=1e-5)
    for ending in ["--stop-on", "collision"], ["--collisions", "merge"]:
        (ended,) = observed(orrery, *clones, *NEAR_EARTH, *ending, "--spread")
        assert (ended["share"], ended["share_that_hits"]) == ("1", row["share_that_hits"])


@pytest.mark.parametrize("ending", [["--stop-on", "collision"], ["--collisions", "merge"]])
@pytest.mark.parametrize("method", [[], ["--integrator", "rk4", "--dt", 1e-4]])
def test_an_impact_is_listed_at_the_time_and_speed_of_free_fall(orrery, ending, method):
    write(
        orrery, "in.csv", "name,m,x,y,z,vx,vy,vz,radius\nsun,1,0,0,0,0,0,0,.5\nrock,0,1,0,0,0,0,0,0"
    )
    (row,) = observed(orrery, "in.csv", "--approaches", "sun", "--until", 1, *ending, *method)
    fall = (0.5 + np.pi / 4) / 2**0.5
    found = [float(row[key]) for key in ("time", "distance", "speed", "hits")]
    assert found == pytest.approx([fall, 0.5, 2**0.5, 1], abs=2e-4)


def test_members_that_stop_early_are_counted_and_a_drawn_value_cannot_be_set(orrery, tmp_path):
    write_answer(tmp_path / "in.json")
    words = ["observe", "apophis", "--covariance", "in.json", "--clones", 2, *NEAR_EARTH]
    assert (
        "ended 2 of 2 members" in orrery(*words, "--stop-on", "encounter=Earth:Apophis:.05").stderr
    )
    assert "gives Apophis.A2" in orrery(*words, "--set", "Apophis.A2=0", status=2).stderr


@pytest.mark.parametrize(
    ("titles", "cells", "law"),
    [
        ("name,prefix", "Churyumov,P", "1"),
        ("name,prefix", "Apophis,", "0"),
        ("name,DT", "Comet Halley,NaN", "1"),
        ("name,sublimation", "67P/Chury,", "1"),
        ("name,sublimation", "67P/Chury,0", "0"),
    ],
)
def test_a_comet_is_known_as_catalogues_mark_it(orrery, tmp_path, titles, cells, law):
    write(orrery, "in.csv", f"{titles},a,e,i,om,w,ma,A1\n{cells},3,.6,7,50,12,350,1e-8")
    orrery("run", "solar-system", "--add", "in.csv", "--steps", 1, "--final", "end.csv")
    assert table(tmp_path / "end.csv")[-1]["sublimation"] == law


def test_a_force_in_other_units_is_named(orrery):
    write(orrery, "in.csv", "a,e,i,om,w,ma,A1\n3,.6,7,50,12,350,1.0")
    assert "1e-8" in orrery("run", "solar-system", "--add", "in.csv", "--steps", 1, status=2).stderr
    tides = "tides:k2=1e-40,radius=6378,lag=0,day=1"
    assert "radius=6378km" in orrery("run", "solar-system", "--with", tides, "--steps", 1).stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": {**APOPHIS_MODEL, "NM": 2.25}}, "a law of their own"),
        ({"model": {**APOPHIS_MODEL, "AMRAT": 1e-6}}, "AMRAT"),
        ({"model": {}}, "no value for 'A1'"),
        ({"elements": {**APOPHIS, "e": ".192", "q": ".746"}}, "full-prec"),
        ({"widened": 0}, "not positive definite"),
    ],
)
def test_a_covariance_that_cannot_serve_is_refused(orrery, tmp_path, changes, cause):
    write_answer(tmp_path / "in.json", **changes)
    words = ["sweep", "apophis", "--covariance", "in.json", "--clones", 2, "--for", 1]
    assert cause in orrery(*words, status=2).stderr
    for text, other in [("{", "not the JSON"), (json.dumps({"orbit": {}}), "cov=mat")]:
        write(orrery, "in.json", text)
        assert other in orrery(*words, status=2).stderr


@pytest.mark.parametrize("integrator", [None, "rk4", "hermite", "hybrid", "wh"])
def test_only_the_named_encounter_stops_a_run(orrery, integrator):
    # The moon is always within the distance, and the rock comes so near after a time of 1.
    write(
        orrery,
        "in.csv",
        """name,mass,x,y,z,vx,vy,vz
star,1,0,0,0,0,0,0
planet,1e-12,100,0,0,0,0.1,0
moon,1e-15,100,0,0.1,0,0.1,0
rock,0,100,1.5,0,0,-0.9,0""",
    )
    method = ["--integrator", integrator, "--dt", 0.01] if integrator else []
    for pair in "rock:planet", "rock":
        words = ["in.csv", *method, "--until", 3, "--stop-on", f"encounter={pair}:0.5"]
        report = orrery.json("run", *words)
        assert 0.9999 <= report["time"] <= (1.02 if integrator else 3)
        assert {report["events"][0]["body"], report["events"][0]["other"]} == {"rock", "planet"}
    swept = orrery.json("sweep", *words, "--vary", "rock.x=100,100.1,102")
    assert (swept["fates"]["encounter"], swept["fates"]["survived"]) == (2, 1)
