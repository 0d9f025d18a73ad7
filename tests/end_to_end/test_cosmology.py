"""A periodic, expanding box by every route: its scene, its snapshots and what is observed of it."""

import csv
import io
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from reading import write

# A machine with a GPU would choose more bodies.
USUAL = ["cosmic-web", "--bodies", 32**3]
SMALL = ["cosmic-web", "--bodies", 512, "--box", 20]
# The mass of a box of 10 Mpc/h at the critical density, in 1e10 Msun/h.
CRITICAL = 27753.66
# By quadrature, as a share of today's.
GROWTH_AT_49 = 0.0255185404
MPC, TEN_BILLION_SUNS = 3.085678e24, 1.989e43


def observed(orrery, *words):
    rows = list(csv.DictReader(io.StringIO(orrery("observe", *words).stdout)))
    return {
        title.partition(" [")[0]: np.array([row[title] or "nan" for row in rows], dtype=float)
        for title in rows[0]
        if title != "body"
    }


def snapshot(orrery, groups, length=1.0, mass=1.0, speed=1.0, places=None):
    """At a = 0.25 in 10 Mpc/h, moving at 100 km/s. The factors lead to the code's own numbers."""
    places = np.indices((2, 2, 2)).reshape(3, -1).T * 5.0 + 1 if places is None else places
    with h5py.File(orrery.folder / "s.hdf5", "w") as file:
        file.create_group("Header").attrs.update(
            NumPart_ThisFile=[0, len(places)], BoxSize=10 * length, Time=0.25, Redshift=3.0
        )
        for name, attributes in groups.items():
            file.require_group(name).attrs.update(attributes)
        file["PartType1/Coordinates"] = places * length
        file["PartType1/Velocities"] = np.full(places.shape, 100 * speed)
        file["PartType1/Masses"] = np.full(len(places), 0.3 * CRITICAL / len(places) * mass)
    return "s.hdf5"


def gadget_units(length):
    return {
        "UnitLength_in_cm": length,
        "UnitMass_in_g": TEN_BILLION_SUNS,
        "UnitVelocity_in_cm_per_s": 1e5,
    }


GADGET = {"Omega0": 0.3, "OmegaLambda": 0.7, "HubbleParam": 0.7}
GIZMO = {
    **{"Omega_Matter": 0.3, "Omega_Lambda": 0.7, "HubbleParam": 0.7, "ComovingIntegrationOn": 1},
    **{"UnitLength_In_CGS": MPC / 700, "UnitMass_In_CGS": TEN_BILLION_SUNS / 0.7},
    "UnitVelocity_In_CGS": 1e5,
}
SWIFT = {
    "Header": {"Time": 0.0022, "Scale-factor": 0.25},
    "Cosmology": {
        **{"Cosmological run": 1, "Omega_cdm": 0.25, "Omega_b": 0.05},
        **{"Omega_lambda": 0.7, "h": 0.7},
    },
    "Units": {
        "Unit length in cgs (U_L)": MPC,
        "Unit mass in cgs (U_M)": TEN_BILLION_SUNS,
        "Unit time in cgs (U_t)": MPC / 1e5,
    },
}
SWIFT_START = {"Cosmology": SWIFT["Cosmology"], "Units": SWIFT["Units"]}
NEUTRINOS = {**SWIFT, "Cosmology": {**SWIFT["Cosmology"], "Omega_cdm": 0.24, "Omega_nu_0": 0.01}}
WITHOUT_H = {**GADGET, **gadget_units(MPC), "HubbleParam": 1.0, "Hubble": 70.0}


@pytest.mark.parametrize(
    ("groups", "length", "mass", "speed"),
    [
        ({"Header": GADGET}, 1000, 1, 2),
        ({"Header": GADGET}, 1, 1, 2),
        ({"Parameters": {**GADGET, **gadget_units(MPC / 1000), "Hubble": 0.1}}, 1000, 1, 2),
        ({"Parameters": WITHOUT_H}, 1 / 0.7, 1 / 0.7, 2),
        ({"Header": GIZMO}, 1000, 1, 2),
        (SWIFT, 1 / 0.7, 1 / 0.7, 1),
        (SWIFT_START, 1 / 0.7, 1 / 0.7, 1),
        (NEUTRINOS, 1 / 0.7, 1 / 0.7, 1),
    ],
)
def test_each_codes_conventions_give_the_same_box(orrery, groups, length, mass, speed):
    name = snapshot(orrery, groups, length, mass, speed)
    info = orrery.json("info", name)
    assert [info[key] for key in ("box", "redshift", "total_mass")] == pytest.approx(
        [10, 3, 0.3 * CRITICAL]
    )
    assert "h=0.7" in info["cosmology"]
    # The lattice feels no force, so its peculiar velocity falls as 1 / a.
    states = observed(orrery, name, "--states", "--at", "z=3,a=0.3", "--of", 1)
    assert states["x"][0] == pytest.approx(1)
    assert states["vx"] == pytest.approx([100, 100 * 0.25 / 0.3], rel=1e-3)


def swift_lengths(comoving, physical):
    name = "DM softening length (Plummer equivalent)"
    lengths = {
        f"Comoving {name}  [internal units]": comoving / 0.7,
        f"Maximal physical {name} [internal units]": physical / 0.7,
    }
    return {**SWIFT, "GravityScheme": lengths}


@pytest.mark.parametrize(("comoving", "physical"), [(0.08, 0.02), (0.02, 0.08)])
@pytest.mark.parametrize(
    "names",
    [
        ("SofteningHalo", "SofteningHaloMaxPhys"),
        ("Softening_Type1", "Softening_Type1_MaxPhysLimit"),
        ("SofteningComovingType3", "SofteningMaxPhysType3"),
        ("SofteningComovingClass3", "SofteningMaxPhysClass3"),
        None,
    ],
    ids=["GADGET-2", "GIZMO", "AREPO", "GADGET-4", "SWIFT"],
)
def test_a_box_has_the_softening_of_today(orrery, tmp_path, names, comoving, physical):
    if names is None:
        name = snapshot(orrery, swift_lengths(comoving, physical), 1 / 0.7, 1 / 0.7)
        with h5py.File(tmp_path / name, "a") as file:
            file["PartType1/Softenings"] = np.full(8, comoving / 0.7)
    else:
        (tmp_path / "snapdir_003").mkdir()
        name = "snapdir_003/s.hdf5"
        (tmp_path / snapshot(orrery, {"Header": GADGET})).rename(tmp_path / name)
        lines = [f"{names[0]} {comoving}", f"{names[1]} {physical}"]
        kind = names[0].removeprefix("SofteningComoving")[:-1]
        lines += [f"Softening{kind}OfPartType1 3"] if kind in ("Type", "Class") else []
        write(orrery, "parameters-usedvalues", "\n".join(lines))
    assert orrery.json("info", name)["softening"] == pytest.approx(0.02)


def test_a_start_without_a_cosmology_takes_one_from_beside_it(orrery):
    name = snapshot(orrery, {"Units": SWIFT["Units"]}, 1 / 0.7, 1 / 0.7)
    assert "lines for Omega0" in orrery("info", name, status=2).stderr
    write(orrery, "parameters-usedvalues", "".join(f"{k} {v}\n" for k, v in GADGET.items()))
    info = orrery.json("info", name)
    assert (info["box"], info["redshift"]) == pytest.approx((10, 3))


@pytest.mark.parametrize("option", [{"LONG_X": 2.0}, {"LONG_Z_BITS": 1.0}])
def test_a_stretched_box_is_refused(orrery, option):
    name = snapshot(orrery, {"Header": GADGET, "Config": option})
    assert "periodic cube" in orrery("info", name, status=2).stderr


def test_a_snapshots_bodies_come_into_its_box(orrery):
    places = np.indices((2, 2, 2)).reshape(3, -1).T * 5.0 + 1
    name = snapshot(orrery, {"Header": GADGET}, places=places + [10, -10, 0])
    states = observed(orrery, name, "--states", "--at", "z=3")
    assert np.column_stack([states[axis] for axis in "xyz"]) == pytest.approx(places, abs=1e-5)


def test_a_box_that_goes_back_gets_a_note(orrery):
    assert "smooth start" in orrery("run", *SMALL, "--until", "z=55").stderr
    assert "smooth start" not in orrery("run", *SMALL, "--until", "z=45").stderr


def test_gas_stays_gas_in_a_snapshot(orrery, tmp_path):
    with h5py.File(tmp_path / snapshot(orrery, {"Header": GADGET}), "a") as file:
        file.move("PartType1", "PartType0")
        file["Header"].attrs["NumPart_ThisFile"] = [8, 0]
    assert "internal energy of 0" in orrery("convert", "s.hdf5", "out.hdf5").stderr
    with h5py.File(tmp_path / "out.hdf5") as file:
        assert list(file["Header"].attrs["NumPart_Total"]) == [8, 0, 0, 0, 0, 0]
        assert list(file["PartType0/InternalEnergy"]) == [0] * 8


def test_a_box_that_resumes_with_other_levels_keeps_its_energy(orrery):
    orrery("run", *SMALL, "--until", "z=1", "--output", "run.h5")
    rest = orrery.json("run", "--resume", "run.h5", "--levels", 0, "--dt", 2e-5, "--steps", 10)
    assert rest["relative_energy_error"] < 3e-3


@pytest.mark.parametrize("name", ["box_with_pulls.h5", "box_without_levels.h5"])
def test_a_box_with_an_older_memory_keeps_its_energy(orrery, name):
    stored = Path(__file__).parents[1] / "data/trajectories" / name
    shutil.copy(stored, orrery.folder / "run.h5")
    for until in "z=0.8", "z=0.6":
        rest = orrery.json("run", "--resume", "run.h5", "--until", until)
        assert rest["relative_energy_error"] < 3e-3


def test_a_box_whose_steps_are_too_long_is_corrected(orrery):
    # This pair goes round several times in one of the usual steps.
    name = snapshot(orrery, {"Header": GADGET}, places=np.array([[1, 1, 1], [1.7, 1, 1]]))
    words = [name, "--softening", 0.025, "--threads", 1]
    whole = orrery.json("run", *words, "--until", "z=1")
    assert whole["relative_energy_error"] < 0.01
    assert {change["setting"] for change in whole["method_changes"]} == {"dt", "eta"}
    for given in ["--control", "none"], ["--dt", 4e-4]:
        left = orrery.json("run", *words, "--until", "z=1", *given)
        assert left["method_changes"] == []
        assert left["relative_energy_error"] > 0.01
    orrery("run", *words, "--steps", whole["steps"] // 2, "--output", "run.h5")
    resumed = orrery.json("run", "--resume", "run.h5", "--until", "z=1")
    assert resumed["state_hash"] == whole["state_hash"]


def test_a_tiny_softening_gets_double_precision_unless_one_is_given(orrery):
    tiny = ["--softening", 0.001, "--steps", 1]
    assert orrery.json("run", *SMALL, "--steps", 1)["precision"] == "single"
    assert orrery.json("run", *SMALL, *tiny)["precision"] == "double"
    given = orrery.json("run", *SMALL, *tiny, "--precision", "single", "--output", "run.h5")
    assert given["precision"] == "single"
    assert orrery.json("run", "run.h5", "--steps", 1)["precision"] == "single"
    scene = 'generator = "cosmic-web"\n[settings]\nunits = "cosmic"\nbox = 20\nbodies = 512\n'
    for line, expected in ("", "double"), ('precision = "single"\n', "single"):
        (orrery.folder / "box.toml").write_text(scene + line)
        assert orrery.json("run", "box.toml", *tiny)["precision"] == expected


@pytest.mark.parametrize("other", [["--solver", "mesh"], ["--levels", 0]])
def test_a_box_keeps_its_step_under_another_method(orrery, other):
    first = orrery.json("run", *SMALL, "--steps", 2, "--output", "run.h5")
    assert orrery.json("run", "--resume", "run.h5", "--steps", 1, *other)["dt"] == first["dt"]


def test_the_usual_box_needs_no_correction(orrery):
    assert orrery.json("run", *SMALL, "--until", "z=0")["method_changes"] == []


def test_a_box_resumes_and_its_snapshot_goes_on(orrery, tmp_path):
    words = [*SMALL, "--cosmology", "omega_m=0.4,w0=-0.9,wa=0.1"]
    whole = orrery.json("run", *words, "--steps", 130)
    assert whole["relative_energy_error"] < 3e-3
    half = orrery.json("run", *words, "--steps", 120, "--output", "run.h5")
    orrery("convert", "run.h5", "half.hdf5")
    with h5py.File(tmp_path / "half.hdf5") as file, h5py.File(tmp_path / "run.h5") as run:
        header = file["Header"].attrs
        assert [header[key] for key in ("Time", "BoxSize", "Omega0", "OmegaLambda")] == (
            pytest.approx([half["scale_factor"], 20_000, 0.4, 0.6])
        )
        assert file["PartType1/Velocities"][:] * header["Time"] ** 0.5 == pytest.approx(
            run["particles/trajectory/velocity/value"][-1]
        )
        # yt takes kpc/h for granted.
        assert file["Units"].attrs["UnitLength_in_cm"] == pytest.approx(MPC / 1000)
        assert file["PartType1/Coordinates"][:] == pytest.approx(
            1000 * run["particles/trajectory/position/value"][-1]
        )
    resumed = orrery.json("run", "--resume", "run.h5", "--until", repr(whole["time"]))
    assert resumed["state_hash"] == whole["state_hash"]
    assert orrery.json("info", "run.h5")["relative_energy_error"] < 3e-3
    again = orrery.json("info", "half.hdf5")
    for key in "cosmology", "softening", "time":
        assert again[key] == pytest.approx(half[key], rel=1e-12)


@pytest.mark.parametrize("source", [["run.h5"], SMALL], ids=["trajectory", "scene"])
def test_a_snapshot_at_a_redshift_is_that_of_a_run_to_there(orrery, tmp_path, source):
    orrery("run", *SMALL, "--until", "z=0", "--output", "run.h5")
    orrery("run", *SMALL, "--until", "z=1", "--output", "short.h5")
    orrery("convert", "short.h5", "end.hdf5")
    orrery("convert", source[0], "z1.hdf5", *source[1:], "--at", "z=1")
    with h5py.File(tmp_path / "z1.hdf5") as found, h5py.File(tmp_path / "end.hdf5") as end:
        assert found["Header"].attrs["Redshift"] == pytest.approx(1, abs=1e-9)
        places = "PartType1/Coordinates"
        assert found[places][:] == pytest.approx(end[places][:], abs=1)  # kpc/h


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.hdf5", "--at", "z=1,z=0"], "one time"),
        (["a.hdf5", "--at", "z=1", "--frame", 0], "not both"),
        (["a.xdmf", "--at", "z=1"], "every frame"),
    ],
)
def test_a_snapshot_has_one_moment(orrery, tmp_path, words, cause):
    orrery("run", *SMALL, "--steps", 1, "--output", "run.h5")
    assert cause in orrery("convert", "run.h5", *words, status=2).stderr
    assert not (tmp_path / words[0]).exists()


def test_the_longest_waves_grow_as_linear_theory_says(orrery):
    faint = ["--box", 1000, "--cosmology", "sigma_8=0.1", "--set", "amplitudes=fixed"]
    found = observed(orrery, *USUAL, *faint, "--solver", "mesh", "--states", "--at", "z=49,z=0")
    moved = (found["x"].reshape(2, 32, -1) - np.arange(32)[:, None] * 1000 / 32 + 500) % 1000 - 500
    first, last = np.abs(np.fft.fft(moved.mean(axis=2))[:, 1])
    assert last / first == pytest.approx(1 / GROWTH_AT_49, rel=1e-3)


def test_a_new_box_has_the_linear_power(orrery):
    found = observed(orrery, *USUAL, "--set", "amplitudes=fixed", "--power")
    assert found["P"][:12] == pytest.approx(found["linear"][:12], rel=0.03)


def test_twins_are_compared_across_the_boundary(orrery):
    found = orrery.json("compare", *SMALL, "--against", "solver=mesh", "--until", "z=1")
    assert 0 < found["largest_separation"] < 5


def test_an_age_is_true_time(orrery):
    # Planck's universe is 13.80 billion years old.
    today = orrery.json(
        "run", "cosmic-web", "--bodies", 8, "--set", "redshift=0.1", "--until", "13.8Gyr"
    )
    assert today["redshift"] == pytest.approx(0, abs=1e-3)
    again = orrery.json("run", "cosmic-web", "--bodies", 8, "--until", f"{13.8 * 0.678}Gyr/h")
    assert again["time"] == pytest.approx(today["time"])


def test_paired_phases_move_the_other_way(orrery):
    early = [*SMALL, "--set", "redshift=999", "--states"]
    one, other = (
        observed(orrery, *early, "--set", f"phases={way}") for way in ("random", "paired")
    )
    assert np.corrcoef(one["vx"], other["vx"])[0, 1] < -0.999


def test_a_halo_across_the_boundary_is_one(orrery):
    link = 0.2 * 10 / 125 ** (1 / 3)
    chain = np.outer(np.arange(-5, 5), [0.57, 0.57, 0.57]) * link
    beyond = chain[-1] + np.outer(np.ones(20), [1.01 * link, 0, 0])
    places = (
        np.concatenate([*[chain] * 4, beyond, np.full((33, 3), 5.0), np.full((32, 3), 7.0)]) % 10
    )
    found = observed(orrery, snapshot(orrery, {"Header": GADGET}, places=places), "--halos")
    assert list(found["members"]) == [40, 33, 32]
    assert found["x"] == pytest.approx([10 - 0.285 * link, 5, 7])


@pytest.mark.parametrize(
    "form",
    ["# k/h  P\n{}\n", "\ufeffk,P\r\n{}\r\n", "# CLASS\n#\n#  1:k (h/Mpc)  2:P (Mpc/h)^3\n{}"],
)
def test_a_table_gives_its_own_spectrum(orrery, form):
    between = "," if "k,P" in form else "   "
    write(
        orrery, "pk.dat", form.format("\n".join(f"{k}{between}{500 / k}" for k in (1e-3, 0.1, 50)))
    )
    words = [*USUAL, "--spectrum", "pk.dat", "--set", "amplitudes=fixed", "--power"]
    found = observed(orrery, *words)
    # The cloud-in-cell estimate of a single bin scatters by a few percent so near a lattice.
    shares = found["P"][2:10] / (500 / found["k"][2:10] * GROWTH_AT_49**2)
    assert shares.mean() == pytest.approx(1, abs=0.02)
    assert np.isnan(found["linear"]).all()


@pytest.mark.parametrize(
    ("header", "row"),
    [("# P error k", "{1} 7 {0}"), ("# my P of k at the present time", "{0} {1}")],
)
def test_a_remark_may_title_a_spectrums_columns(orrery, header, row):
    def start_from(text):
        write(orrery, "pk.dat", text)
        return orrery.json("run", *SMALL, "--spectrum", "pk.dat", "--steps", 1)["state_hash"]

    rows = [(k, 500 / k) for k in (1e-3, 0.1, 50)]
    plain = start_from("\n".join(f"{k} {power}" for k, power in rows))
    assert start_from("\n".join([header, *(row.format(*one) for one in rows)])) == plain


def test_a_spectrum_is_read_by_its_titles(orrery):
    waves = (1e-3, 0.1, 50)
    write(orrery, "plain.csv", "".join(f"{k},{500 / k}\n" for k in waves))
    rows = "".join(f"{500 / k},fit,{k}\n" for k in waves)
    write(orrery, "titled.csv", f"P(k),source,k [h/Mpc]\n{rows}")
    plain, titled = (
        orrery.json("info", *SMALL, "--spectrum", name) for name in ("plain.csv", "titled.csv")
    )
    assert titled["state_hash"] == plain["state_hash"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--cosmology", "omega_m=0.1,omega_lambda=2"], "no big bang"),
        (["--cosmology", "omega=0.3"], "omega_m"),
        (["--cosmology", "omega_m=0.03"], "omega_b is a part of omega_m, so its 0.0482"),
        (["--set", "z=99"], "redshift"),
        (["--cosmology", "w0=0"], "w0 + wa"),
        (["--with", "relativity"], "box"),
        (["--integrator", "rk4"], "give --integrator leapfrog"),
        (["--solver", "direct"], "give --solver tree"),
        (["--G", 1], "takes no --G"),
        (["--box", "100Mpc"], "/h"),
        (["--spectrum", "bare.dat"], "without h"),
        (["--softening", 0], "needs a --softening from"),
        (["--softening", "30kpc"], "/h"),
        (["--units", "galactic"], "cosmic units"),
        (["--bodies", 400_000_000], "would fit"),
        (["--spectrum", "short.dat"], "this box needs"),
        (["--spectrum", "transfer.dat"], "two columns"),
    ],
)
def test_what_has_no_meaning_in_a_box_is_named(orrery, words, cause):
    write(orrery, "bare.dat", "# k [1/Mpc] P [Mpc^3]\n0.001 1000\n100 1\n")
    write(orrery, "short.dat", "0.001 1\n0.1 1\n")
    write(orrery, "transfer.dat", "0.001 1 1\n100 1 1\n")
    assert cause in orrery("run", "cosmic-web", *words, "--until", "z=48", status=2).stderr


def test_what_needs_a_box_or_would_change_one_is_refused(orrery):
    name = snapshot(orrery, {"Header": GADGET})
    orrery("run", name, "--steps", 1, "--output", "run.h5", "--final", "end.csv")
    orrery("run", name, "--steps", 1, "--output", "some.h5", "--record", "1-3")
    for words, cause in [
        (["run", "plummer", "--until", "z=0"], "expanding box"),
        (["run", "plummer", "--solver", "mesh", "--steps", 1], "without a --box"),
        (["observe", "kepler", "--power"], "is for a box"),
        (["observe", name, "--apsides", "--until", "z=0"], "open space"),
        (["run", name, "--until", "a=1000"], "followed only"),
        (["run", name, "--box", 20, "--steps", 1], "new start"),
        (["run", "--resume", "run.h5", "--steps", 1, "--cosmology", "h=0.5"], "cannot change"),
        (["run", name, "--until", 13.8], "13.8Gyr"),
        (["run", "end.csv", "--steps", 1], "no table can hold"),
        (["observe", "some.h5", "--power"], "only a part"),
    ]:
        assert cause in orrery(*words, status=2).stderr
    heavy = snapshot(orrery, {"Header": GADGET}, mass=2)
    assert "omega_m = 0.6" in orrery("run", heavy, "--steps", 1, status=2).stderr
