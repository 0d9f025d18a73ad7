"""Runs and sweeps under mpirun give what they give without it."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_resume import assert_is_start_of, contents, frames_in
from test_sweep import results

# ORRERY_REQUIRE_GPU=1 puts all ranks on the GPUs that there are.
DEVICE = ["--device", "gpu" if os.environ.get("ORRERY_REQUIRE_GPU") == "1" else "cpu"]
LEVELS = ["--integrator", "leapfrog", "--levels", 3]
SPLINE = ["--softening-law", "spline"]
EXACT = ["plummer", "--bodies", 700, "--rounding", "fused", *DEVICE]
GALAXY = ["spiral", "--bodies", 6000, "--softening", "0.3,halo=0.8", "--solver", "tree", *DEVICE]
# It has no cusp, which would scatter the worst errors by chance.
HALO = ["--with", "plummer:mass=20,radius=5"]
BOX = ["cosmic-web", "--bodies", 4096, "--box", 20, *DEVICE]
SWEEP = ["sweep", "two-giants", "--vary", "Saturn.semi_major_axis=6:12:41", "--megno", *DEVICE]


def launcher(orrery, ranks):
    anywhere = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    on_this_machine = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    return ["mpirun", *anywhere, *on_this_machine, "-n", str(ranks), orrery.program]


def over(orrery, ranks, *arguments, status=0):
    """The report, or with a `status` the message."""
    command = [*launcher(orrery, ranks), *map(str, arguments), "--json"]
    result = subprocess.run(
        command, cwd=orrery.folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert result.returncode == status, result.stderr
    if status != 0:
        return result.stderr
    report = json.loads(result.stdout)
    assert report["ranks"] == ranks
    return report


def last_positions(orrery, name):
    with h5py.File(orrery.folder / name) as run:
        return run["particles/trajectory/position/value"][-1]


@contextlib.contextmanager
def running(orrery, name, *arguments):
    """Two ranks, once they have written to a file: mpirun's process, and the ranks' numbers."""
    command = [*launcher(orrery, 2), *map(str, arguments), "--output", name]
    with subprocess.Popen(command, cwd=orrery.folder, stderr=subprocess.PIPE, text=True) as job:
        try:
            while not (orrery.folder / name).exists():
                assert job.poll() is None, job.stderr.read()
                time.sleep(0.01)
            time.sleep(0.3)
            children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
            yield job, [int(child) for child in children]
        finally:
            job.terminate()


@pytest.mark.parametrize(
    "scene",
    [
        [*EXACT, "--steps", 5],
        [*EXACT, "--steps", 2, "--dt", 0.2, "--precision", "single", *LEVELS],
        [*EXACT, "--steps", 2, "--dt", 0.2, "--softening", 0.2, *SPLINE, *LEVELS],
        ["accretion", "--bodies", 600, "--rounding", "separate", "--steps", 60, *DEVICE],
        ["pythagorean", "--rounding", "truncated", "--until", 2, *DEVICE],
    ],
    ids=["rk4", "levels", "spline", "mergers", "radau15"],
)
def test_an_exact_direct_sum_has_the_same_bits_on_any_number_of_ranks(orrery, scene):
    alone = orrery.json("run", *scene)
    assert (alone["ranks"], alone["bytes_exchanged"]) == (1, 0)
    for ranks in (2, 3):
        shared = over(orrery, ranks, "run", *scene)
        assert shared["state_hash"] == alone["state_hash"]
        assert shared["energy_final"] == pytest.approx(alone["energy_final"], rel=1e-6)


@pytest.mark.parametrize("scene", ["plummer", "roche-limit", "trojans"])
def test_a_fast_direct_sum_differs_only_by_rounding(orrery, scene):
    run = ["run", scene, "--bodies", 900, "--integrator", "rk4", "--precision", "double", *DEVICE]
    orrery(*run, "--steps", 3, "--output", "alone.h5")
    over(orrery, 3, *run, "--steps", 3, "--output", "shared.h5")
    alone = last_positions(orrery, "alone.h5")
    assert abs(last_positions(orrery, "shared.h5") - alone).max() < 1e-12 * abs(alone).max()


@pytest.mark.parametrize(
    ("method", "counts"),
    [(["--dt", 0.001], (1, 2, 3)), (["--dt", 0.004, *LEVELS, *HALO], (2, 10))],
    ids=["shared steps", "levels"],
)
def test_a_divided_tree_is_as_near_the_direct_sum_as_a_whole_one(orrery, method, counts):
    run = ["run", *GALAXY, *method, "--until", 0.016, "--force"]
    direct = [word if word != "tree" else "direct" for word in run]
    truth = orrery.json(*direct, "--output", "direct.h5")
    orrery(*run, "--output", "alone.h5")

    def errors(name):
        apart = last_positions(orrery, name) - last_positions(orrery, "direct.h5")
        return np.percentile(np.linalg.norm(apart, axis=1), [50, 99])

    for ranks in counts:
        report = over(orrery, ranks, *run, "--output", "shared.h5")
        assert (errors("shared.h5") < 1.5 * errors("alone.h5")).all()
        for key in ("energy_initial", "energy_final"):
            assert report[key] == pytest.approx(truth[key], rel=2e-4)
        assert report["body_evaluations"] == pytest.approx(truth["body_evaluations"], rel=0.01)


@pytest.mark.parametrize("solver", ["direct", "tree"])
@pytest.mark.parametrize("method", [["--integrator", "leapfrog"], LEVELS], ids=["shared", "levels"])
def test_ranks_feel_friction(orrery, solver, method):
    run = ["run", "plummer", "--bodies", 600, "--softening", 0.1, *HALO, *DEVICE, *method]
    run += ["--dt", 0.05, "--steps", 4, "--theta", 0.3]
    friction = ["--with", "friction:mass=0.05,coulomb_log=10"]
    orrery(*run, "--solver", "direct", *friction, "--output", "truth.h5")
    orrery(*run, "--solver", "direct", "--output", "free.h5")
    over(orrery, 3, *run, "--solver", solver, *friction, "--output", "shared.h5")

    def error(name):
        return abs(last_positions(orrery, name) - last_positions(orrery, "truth.h5")).max()

    assert error("shared.h5") < 0.01 * error("free.h5")


@pytest.mark.parametrize("softening", [0.3, "0.3,halo=0.8"])
@pytest.mark.parametrize("solver", ["direct", "tree"])
def test_ranks_soften_with_the_spline(orrery, softening, solver):
    run = ["run", "spiral", "--bodies", 3000, "--softening", softening, *DEVICE, *LEVELS]
    run += ["--dt", 0.002, "--steps", 2, "--theta", 0.3]
    truth = orrery.json(*run, "--solver", "direct", *SPLINE, "--output", "truth.h5")
    orrery(*run, "--solver", "direct", "--output", "plummer.h5")
    report = over(orrery, 3, *run, "--solver", solver, *SPLINE, "--output", "shared.h5")

    def error(name):
        return abs(last_positions(orrery, name) - last_positions(orrery, "truth.h5")).max()

    assert error("shared.h5") < 0.01 * error("plummer.h5")
    assert report["energy_final"] == pytest.approx(truth["energy_final"], rel=1e-4)


def test_a_divided_tree_carries_bodies_without_mass(orrery):
    table = np.random.default_rng(1).normal(0, 0.3, (3000, 7))
    table[:, 0] = np.where(table[:, 1] > 0.5, 1e-3, 0)  # so that some ranks' ranges hold no mass
    header = "mass,x,y,z,vx,vy,vz"
    np.savetxt(orrery.folder / "few.csv", table, delimiter=",", header=header, comments="")
    run = ["run", "few.csv", "--solver", "tree", "--theta", 0.2, "--softening", 0.1, *DEVICE]
    run += ["--dt", 0.01]
    orrery(*run, "--steps", 40, "--output", "alone.h5")
    over(orrery, 3, *run, "--steps", 40, "--output", "shared.h5")
    apart = last_positions(orrery, "shared.h5") - last_positions(orrery, "alone.h5")
    assert abs(apart).max() < 1e-3
    pair = ["run", "kepler", "--solver", "tree", "--integrator", "rk4", "--steps", 1]
    assert "bodies with mass" in over(orrery, 3, *pair, status=2)


@pytest.mark.parametrize("seed", [[], ["--seed", 3], ["--seed", 5], ["--seed", 8]])
@pytest.mark.parametrize("bodies", [30000, 120000])
def test_ranks_exchange_less_than_their_bodies(orrery, bodies, seed):
    run = ["run", "antennae", "--bodies", bodies, *seed, "--solver", "tree", *DEVICE]
    first, later = (over(orrery, 2, *run, "--steps", steps) for steps in (1, 3))
    assert later["bytes_exchanged"] - first["bytes_exchanged"] < 2 * bodies * 16 / 2


def test_gpus_exchange_through_nccl(orrery, tmp_path):
    if "gpu" not in DEVICE:
        pytest.skip("needs a GPU")
    try:
        ctypes.CDLL("libnccl.so.2")
    except OSError:
        pytest.skip("needs NCCL")
    # NCCL lets ranks share a card only if they seem to be on different hosts.
    script = tmp_path / "rank"
    script.write_text(
        "#!/bin/sh\nexport NCCL_HOSTID=$OMPI_COMM_WORLD_RANK NCCL_SOCKET_IFNAME=lo\n"
        "export NCCL_IB_DISABLE=1 NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=COLL NCCL_DEBUG_FILE=nccl.%p\n"
        f'exec "{orrery.program}" "$@"\n'
    )
    script.chmod(0o755)
    exact = ["run", *EXACT, "--steps", 2]
    tree = ["run", *GALAXY, "--steps", 2, "--output"]
    alone = orrery.json(*exact)
    over(orrery, 3, *tree, "host.h5")
    orrery.program = str(script)
    assert over(orrery, 2, *exact)["state_hash"] == alone["state_hash"]
    over(orrery, 3, *tree, "nccl.h5")
    assert np.array_equal(last_positions(orrery, "nccl.h5"), last_positions(orrery, "host.h5"))
    log = "".join(path.read_text() for path in tmp_path.glob("nccl.[0-9]*"))
    assert all(call in log for call in ("Broadcast", "Reduce", "Send", "Recv"))


def test_a_trajectory_resumes_with_any_number_of_ranks(orrery, tmp_path):
    straight = orrery.json("run", *EXACT, "--steps", 6, "--every", 2, "--output", "straight.h5")
    over(orrery, 3, "run", *EXACT, "--steps", 2, "--every", 2, "--output", "run.h5")
    orrery("run", "--resume", "run.h5", "--steps", 2)
    resumed = over(orrery, 2, "run", "--resume", "run.h5", "--steps", 2)
    assert resumed["state_hash"] == straight["state_hash"]
    assert frames_in(contents(tmp_path / "run.h5")) == 4


def test_a_tree_with_levels_resumes_and_verifies_over_ranks(orrery):
    run = ["run", *GALAXY, *LEVELS, "--dt", 0.004, "--interval", 0.003]
    straight = orrery.json(*run, "--until", 0.012, "--output", "straight.h5")
    first = over(orrery, 3, *run, "--until", 0.008, "--output", "run.h5")
    rest = over(orrery, 2, "run", "--resume", "run.h5", "--until", 0.012, "--verify")
    apart = last_positions(orrery, "run.h5") - last_positions(orrery, "straight.h5")
    assert abs(apart).max() < 0.01
    assert 0 < rest["verification"]["median_position_error"] < 0.01
    # Without its memory every body would begin again with the shortest step.
    work = first["body_evaluations"] + rest["body_evaluations"]
    assert work == pytest.approx(straight["body_evaluations"], rel=0.1)


def apart_in_box(orrery, one, other, side):
    apart = last_positions(orrery, one) - last_positions(orrery, other)
    return np.linalg.norm((apart + side / 2) % side - side / 2, axis=1)


def test_a_mesh_has_the_same_bits_on_any_number_of_ranks(orrery):
    run = ["run", *BOX, "--solver", "mesh"]
    alone = orrery.json(*run, "--steps", 40)
    over(orrery, 3, *run, "--steps", 25, "--output", "run.h5")
    resumed = over(orrery, 2, "run", "--resume", "run.h5", "--steps", 15, *DEVICE)
    assert resumed["state_hash"] == alone["state_hash"]
    assert resumed["energy_final"] == pytest.approx(alone["energy_final"], rel=1e-5)


@pytest.mark.parametrize(("levels", "ranks"), [(10, 2), (10, 3), (0, 3)])
def test_a_clustered_box_steps_over_ranks_as_it_does_alone(orrery, levels, ranks):
    orrery("run", *BOX, "--solver", "mesh", "--until", "z=0.5", "--output", "start.h5")
    orrery("convert", "start.h5", "start.hdf5")
    with h5py.File(orrery.folder / "start.hdf5", "a") as start:
        start["PartType1"].pop("Softenings", None)
        start["PartType1/Softenings"] = np.resize([40.0, 40.0, 300.0], 4096)  # in kpc/h
    # In single precision the errors of so few steps would be lost in the rounding.
    run = ["run", "start.hdf5", "--levels", levels, "--dt", 4e-5, "--precision", "double", *DEVICE]
    orrery(*run, "--steps", 6, "--theta", 0.05, "--output", "truth.h5")
    alone = orrery.json(*run, "--steps", 6, "--output", "alone.h5")
    first = over(orrery, ranks, *run, "--steps", 3, "--output", "run.h5")
    rest = over(orrery, 2, "run", "--resume", "run.h5", "--steps", 3, *DEVICE)

    def errors(name):
        return np.percentile(apart_in_box(orrery, name, "truth.h5", 20), [90, 99])

    assert (errors("run.h5") < 2 * errors("alone.h5")).all()
    # The worst body may have taken another level, which moves it by far less than its softening.
    assert apart_in_box(orrery, "run.h5", "alone.h5", 20).max() < 0.01 * 0.04
    assert first["energy_initial"] == pytest.approx(alone["energy_initial"], rel=1e-4)
    assert rest["energy_final"] == pytest.approx(alone["energy_final"], rel=1e-3)
    work = first["body_evaluations"] + rest["body_evaluations"]
    assert work == pytest.approx(alone["body_evaluations"], rel=0.01)


@pytest.mark.parametrize("events", [[], ["--remove-beyond", 5.6]], ids=["quiet", "removals"])
def test_wh_divides_its_test_particles_and_resumes_with_any_number_of_ranks(orrery, events):
    run = ["run", "trojans", "--bodies", 600, "--integrator", "wh", "--every", 20, *events, *DEVICE]
    alone = orrery.json(*run, "--steps", 120, "--output", "alone.h5")
    first = over(orrery, 3, *run, "--steps", 60, "--output", "shared.h5")
    rest = over(orrery, 2, "run", "--resume", "shared.h5", "--steps", 60)
    assert first["bytes_exchanged"] > 600 * 48
    apart = last_positions(orrery, "shared.h5") - last_positions(orrery, "alone.h5")
    assert abs(apart).max() < 1e-11
    assert rest["energy_final"] == pytest.approx(alone["energy_final"], rel=1e-13)
    assert rest["removed"] == alone["removed"]
    assert (alone["removed"] > 0) == bool(events)


def test_tracers_divide_the_stars_of_a_fixed_galaxy(orrery):
    table = np.random.default_rng(1).normal(0, 0.5, (300, 7))
    table[:, 0] = 0
    header = "mass,x,y,z,vx,vy,vz"
    np.savetxt(orrery.folder / "stars.csv", table, delimiter=",", header=header, comments="")
    run = ["run", "stars.csv", *HALO, "--integrator", "tracers", "--until", 20, *DEVICE]
    alone = orrery.json(*run, "--output", "alone.h5")
    shared = over(orrery, 3, *run, "--output", "shared.h5")
    apart = last_positions(orrery, "shared.h5") - last_positions(orrery, "alone.h5")
    assert abs(apart).max() < 1e-6
    assert shared["energy_final"] == pytest.approx(alone["energy_final"], rel=1e-8)


def test_wh_without_test_particles_runs_on_one_rank(orrery):
    run = ["run", "solar-system", "--integrator", "wh", "--steps", 10]
    assert over(orrery, 2, *run)["state_hash"] == orrery.json(*run)["state_hash"]


def test_a_divided_tree_names_unresolved_bodies(orrery):
    run = ["run", "cold-collapse", "--bodies", 500, "--solver", "tree", "--softening", 0.001]
    report = over(orrery, 2, *run, "--dt", 0.02, "--until", 1.5, *DEVICE)
    assert "step" in {warning["kind"] for warning in report["warnings"]}


@pytest.mark.parametrize("victim", [0, 1])
def test_if_a_rank_dies_the_job_fails_and_its_frames_are_kept(orrery, tmp_path, victim):
    with running(orrery, "run.h5", "run", *GALAXY, "--every", 1, "--steps", 10**9) as (job, ranks):
        os.kill(ranks[victim], signal.SIGKILL)
        assert job.wait(timeout=60) != 0
    kept = contents(tmp_path / "run.h5")
    assert frames_in(kept) >= 1
    over(orrery, 3, "run", "--resume", "run.h5", "--steps", 2)
    whole = contents(tmp_path / "run.h5")
    assert frames_in(whole) == frames_in(kept) + 2
    assert_is_start_of(kept, whole)


@pytest.mark.parametrize("scene", [EXACT, GALAXY], ids=["direct", "tree"])
def test_a_queues_signal_ends_all_ranks_at_a_whole_step(orrery, scene):
    with running(orrery, "run.h5", "run", *scene, "--steps", 10**9) as (job, ranks):
        for rank in ranks:
            os.kill(rank, signal.SIGTERM)
        assert "--resume run.h5" in job.stderr.read()
        assert job.wait() == 1
    assert orrery.json("run", "--resume", "run.h5", "--steps", 1)["last_step"] > 1


def test_a_signal_keeps_a_recent_state_though_mpirun_kills_the_ranks_within_a_step(orrery):
    run = ["run", *EXACT, "--steps", 10**9]
    with running(orrery, "run.h5", *run, "--every", 10**9) as (job, ranks):
        time.sleep(3)  # The first spare frame is taken after a second.
        os.kill(ranks[1], signal.SIGSTOP)  # The step under way now cannot end.
        os.kill(ranks[0], signal.SIGTERM)
        deadline = time.monotonic() + 60
        while orrery.json("info", "run.h5")["frames"] < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        for rank in ranks:
            os.kill(rank, signal.SIGKILL)
        job.wait(timeout=60)
    resumed = orrery.json("run", "--resume", "run.h5", "--steps", 1)
    assert resumed["last_step"] > 1
    straight = orrery.json("run", *EXACT, "--steps", resumed["last_step"])
    assert resumed["state_hash"] == straight["state_hash"]


def test_tasks_that_srun_starts_with_pmix_share_a_run(orrery, tmp_path):
    # mpirun serves PMIx as srun does, and the script leaves each rank the variables of srun alone.
    script = tmp_path / "task"
    script.write_text(
        "#!/bin/sh\nexport SLURM_STEP_NUM_TASKS=$OMPI_COMM_WORLD_SIZE SLURM_TASK_PID=$$\n"
        f'unset OMPI_COMM_WORLD_SIZE\nexec "{orrery.program}" "$@"\n'
    )
    script.chmod(0o755)
    alone = orrery.json("run", *EXACT, "--steps", 2)
    orrery.program = str(script)
    assert over(orrery, 2, "run", *EXACT, "--steps", 2)["state_hash"] == alone["state_hash"]


@pytest.mark.parametrize("cores", [2, 4])
def test_ranks_divide_only_the_cores_that_they_may_run_on(orrery, monkeypatch, cores):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    if len(allowed) < cores:
        pytest.skip(f"needs {cores} cores")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_AFFINITY", "true")
    monkeypatch.setenv("OMP_AFFINITY_FORMAT", "team of %N")
    command = [*launcher(orrery, 2)[:-1], "taskset", "-c", ",".join(map(str, allowed))]
    command += [orrery.program, "run", "plummer", "--bodies", "3000", "--steps", "1"]
    result = subprocess.run(
        [*command, "--device", "cpu"], capture_output=True, text=True, timeout=300, check=True
    )
    teams = {line for line in result.stderr.splitlines() if line.startswith("team of")}
    assert teams == ({"team of 2"} if cores == 4 else set())


def assert_same_results(first, second):
    for name, values in results(first).items():
        assert np.array_equal(values, results(second)[name], equal_nan=True), name


def test_a_sweep_gives_the_same_results_on_any_number_of_ranks(orrery, tmp_path):
    sweep = [*SWEEP, "--until", "1e3yr", "--stop-on", "encounter=0.4", "--force"]
    alone = orrery.json(*sweep, "--output", "alone.h5")
    for ranks in (2, 3):
        assert over(orrery, ranks, *sweep, "--output", "shared.h5")["steps"] == alone["steps"]
        assert_same_results(tmp_path / "alone.h5", tmp_path / "shared.h5")


def test_a_sweep_resumes_with_other_ranks_from_where_its_systems_were(orrery, tmp_path):
    sweep = [*SWEEP, "--until", "3e5yr", "--dt", 120]
    alone = orrery.json(*sweep, "--output", "alone.h5")
    with running(orrery, "map.h5", *sweep) as (job, ranks):
        with contextlib.suppress(ProcessLookupError):
            os.kill(ranks[0], signal.SIGTERM)
        job.wait(timeout=60)
    assert over(orrery, 3, "sweep", "--resume", "map.h5", *DEVICE)["steps"] < alone["steps"]
    assert_same_results(tmp_path / "alone.h5", tmp_path / "map.h5")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", "solar-system", "--integrator", "hybrid", "--steps", 1], "--integrator hybrid"),
        (["run", "mercury", "--with", "relativity", "--steps", 1], "--with relativity"),
        (["run", *GALAXY, "--remove-beyond", 500, "--steps", 1], "--remove-beyond 500"),
        (["compare", "kepler", "--against", "dt=0.1", "--steps", 1], "compare"),
    ],
)
def test_what_cannot_be_divided_is_refused_by_name(orrery, arguments, named):
    assert over(orrery, 2, *arguments, status=2).count(f"{named} cannot be divided") == 1


def test_a_script_under_mpirun_can_keep_its_runs_apart(orrery, tmp_path):
    run = '"$0" run kepler --steps 1 --final'
    own = "$OMPI_COMM_WORLD_RANK"
    script = f'"$0" --version && ORRERY_MPI=0 {run} {own}.csv'
    script += f" && mkdir {own} && cd {own} && {run} a.csv"
    command = [*launcher(orrery, 2)[:-1], "sh", "-c", script, orrery.program]
    subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, check=True)
    assert len(list(tmp_path.rglob("*.csv"))) == 4


def test_processes_with_different_commands_each_do_their_own(orrery, tmp_path):
    run = ["run", "kepler", "--steps", "1", "--final"]
    command = [*launcher(orrery, 1), *run, "a.csv", ":", "-n", "1", orrery.program, *run, "b.csv"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, check=True)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
