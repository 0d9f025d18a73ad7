"""Elements mean the same by every route. Right orbits are REBOUND's unless stated."""

import math

import h5py
import numpy as np
import pytest
from reading import INPUT, KM, Read, assert_near, final, in_icrf, motions, refused, table, write

# a = 2, e = 0.3, node = 40, peri = 60 and f = 100 about the Sun, at two inclinations.
PROGRADE = (-1.7787746574, -0.6870240632, 0.2245999694)
RETROGRADE = (-1.058766211, -1.5450967159, 0.4221098677)
PERIOD, SINCE_PERICENTRE, MEAN_ANOMALY = 1033.1025187294163, 187.40642640261197, 65.304567825
E_COS, E_SIN = 0.15, 0.3 * math.sin(math.radians(60))


def elements_of(orrery, *source):
    orrery("convert", source[0], "elements.csv", "--to", "elements", "--force", *source[1:])
    return {row["name"]: row for row in table(orrery.folder / "elements.csv")}


@pytest.mark.parametrize(
    ("titles", "cells", "expected"),
    [
        ("a,e,i,node,peri,f", "2,.3,20,40,60,100", PROGRADE),
        ("P,e,inc,Omega,omega,M", f"{PERIOD},.3,20,40,60,{MEAN_ANOMALY}", PROGRADE),
        ("period [yr],e,i,om,w,nu", f"{PERIOD / 365.25},.3,20,40,60,100", PROGRADE),
        ("P [century],e,i,om,w,nu", f"{PERIOD / 36525},.3,20,40,60,100", PROGRADE),
        ("q,Q,i,node,pomega,theta", "1.4,2.6,20,40,100,200", PROGRADE),
        ("Q,e,i,node,pomega,l", "2.6,.3,20,40,100,165.304567825", PROGRADE),
        ("a,e,i,node,pomega,l", "2,.3,140,40,340,274.695432175", RETROGRADE),
        ("a,e,i,node,pomega,theta", "2,.3,140,40,340,240", RETROGRADE),
        ("a,e_cos_w,e_sin_w,i,node,f", f"2,{E_COS},{E_SIN},20,40,100", PROGRADE),
        ("mass,a,e,i,node,peri,m", f"0,2,.3,20,40,60,{MEAN_ANOMALY}", PROGRADE),
        ("a,e,i,node,peri,m [deg]", f"2,.3,20,40,60,{MEAN_ANOMALY}", PROGRADE),
        ("M [Msun],a,e,i,node,peri,f", "0,2,.3,20,40,60,100", PROGRADE),
        (
            "a,e,i,node,peri,tp,epoch",
            f"2,.3,20,40,60,{2451545 - SINCE_PERICENTRE},2000-01-01T12:00",
            PROGRADE,
        ),
    ],
)
def test_the_elements_that_observers_use_give_one_orbit(orrery, titles, cells, expected):
    read = Read(orrery, write(orrery, "in.csv", f"{titles}\n{cells}\n"))
    assert_near(read.relative[1], expected, 1e-9)


def test_a_header_of_elements_is_never_skipped(orrery):
    read = Read(orrery, INPUT / "period_elements.csv")
    assert_near(read.relative[1], (-0.9578545728, 0.1120070556, 0.101551688), 1e-9)
    text = (INPUT / "period_elements.csv").read_text()
    assert "no column is a" in refused(orrery, write(orrery, "a.csv", text.replace(",P,", ",T,")))
    foreign = text.replace("name,m,P,e,inc,Omega,omega,M", "nom,k,T,ex,ang,nd,per_arg,an")
    assert "titles on line 1" in refused(orrery, write(orrery, "b.csv", foreign))


@pytest.mark.parametrize("name", ["aphelion.csv", "both_q.csv"])
def test_an_apocentre_is_no_pericentre(orrery, name):
    assert_near(Read(orrery, INPUT / name).relative[1], (1, 0, 0), 1e-15)


@pytest.mark.parametrize("date", ["2020-03-14.5", "20200314.5", "2020-Mar-14 12:00", "2458923"])
def test_a_time_of_perihelion_may_be_a_date(orrery, date):
    text = (INPUT / "comet_tp_cal.csv").read_text().replace("2020-03-14.5", date)
    text = text.upper() if date.isdigit() else text
    read = Read(orrery, write(orrery, "in.csv", text))
    assert_near(read.relative[1], (-0.3700796442, 0.1886016267, 0.2783351996), 1e-9)
    assert "the epoch 2458923" in read.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((INPUT / "lower_case_m.csv").read_text(), "write mass or M"),
        (
            "NAME,Q,E,I,NODE,PERI,M\nC,1,.5,0,0,0,20\n",
            "line 1: among capitals, the title 'Q' could be either end of the orbit",
        ),
        ("m,x,y,epoch [JD]\n1,0,0,12\n", "line 2: the epoch is 12"),
        ("a,e,q\n2,.5,3\n", "line 2: q is 3, but a and e make it 1"),
        ("a,e_cos_w\n2,.1\n", "line 2: e_cos_w needs e_sin_w"),
        ("a,e,tp\n2,.1,2020-02-30\n", "line 2: tp: '2020-02-30' is not a date"),
        ("a,e,frame\n2,.1,galactic\n", "line 2: the frame is 'galactic'"),
        ("name,mass,a,around\nb,1e-3,2,Vega\n", "b: no body is called 'Vega'"),
        ("name,mass,a,around\nb,1e-3,2,c\nc,1e-3,1,b\n", "orbits itself"),
    ],
)
def test_ambiguous_elements_are_refused(orrery, text, cause):
    assert cause in refused(orrery, write(orrery, "in.csv", text))


def test_a_planet_outside_two_stars_orbits_both(orrery):
    read = Read(orrery, INPUT / "circumbinary.csv")
    assert_near(read.relative[2], (-0.2062200099, 0.7372593264, 0.0035515645), 1e-9)
    assert "also about the other stars" in read.notes
    final(orrery, INPUT / "circumbinary.csv", "--until", "100yr")
    planet = elements_of(orrery, "end.csv")["b"]
    assert planet["around"] == "A+B"
    assert float(planet["a"]) == pytest.approx(0.71, abs=0.02)
    alone = Read(orrery, INPUT / "circumbinary.csv", "--orbits", "primary")
    assert np.linalg.norm(alone.relative[2]) == pytest.approx(0.7048, rel=0.007)


def test_a_moon_is_given_and_swept_about_its_planet(orrery, tmp_path):
    text = "name,mass,a,around\nIo,0,0.003,Jupiter\nJupiter,1e-3,5,\n"
    assert_near(Read(orrery, write(orrery, "in.csv", text)).relative[1], (5.003, 0, 0), 1e-14)
    keys = ["--vary", "Io.semi_major_axis=0.0028,0.003", "--vary", "Io.eccentricity=0,0.1"]
    orrery("sweep", INPUT / "galilean.csv", *keys, "--until", 1e-9, "--output", "a.h5")
    position = swept_positions(tmp_path / "a.h5")
    distance = np.linalg.norm(position[:, 2] - position[:, 1], axis=-1)
    assert_near(distance, [0.0028, 0.00252, 0.003, 0.0027], 1e-9)


def swept_positions(path):
    with h5py.File(path) as file:
        position = file["final/position"][:]
    return position.reshape(-1, *position.shape[-2:])


@pytest.mark.parametrize("seed", range(4))
def test_every_route_places_the_same_body_in_the_same_place(orrery, tmp_path, seed):
    random = np.random.default_rng(seed)
    draw = random.uniform
    choices = [
        {"semi_major_axis": draw(2, 4), "eccentricity": draw(0, 0.4), "mean_anomaly": draw(0, 360)},
        {"period": draw(900, 2000), "eccentricity": draw(0, 0.4), "mean_longitude": draw(0, 360)},
        {"pericentre_distance": 2, "eccentricity": draw(1, 3), "true_anomaly": draw(-90, 90)},
        {"period": draw(900, 2000), "eccentricity": 0.2, "transit_time": 2451545 + draw(0, 99)},
    ]
    orbit = choices[seed] | {"inclination": draw(0, 180), "ascending_node": draw(0, 360)}
    orbit["argument_of_pericentre"] = draw(0, 360)
    rows = f"name,{','.join(orbit)}\nRock,{','.join(map(str, orbit.values()))}\n"
    expected = Read(orrery, "solar-system", "--add", write(orrery, "in.csv", rows)).relative[9]
    alone = Read(
        orrery, write(orrery, "dated.csv", rows.replace("Rock", "2451545").replace("name", "epoch"))
    )
    assert_near(expected, in_icrf(alone.relative[1]), 1e-12)

    keys = ", ".join(f"{key} = {value}" for key, value in orbit.items())
    scene = (
        'epoch = 2451545.0\n[settings]\nunits = "solar"\n[[body]]\nmass = 1\n[[body]]\nmass = 0\n'
    )
    scene += f'orbit = {{ frame = "ecliptic", {keys} }}\n'
    assert_near(Read(orrery, write(orrery, "in.toml", scene)).relative[1], expected, 1e-12)

    write(orrery, "other.csv", "name,a,e\nRock,3,0.1\n")
    vary = [word for key, value in orbit.items() for word in ("--vary", f"Rock.{key}={value}")]
    orrery(
        "sweep", "solar-system", "--add", "other.csv", *vary, "--until", 1e-9, "--output", "a.h5"
    )
    position = swept_positions(tmp_path / "a.h5")[0]
    assert_near(position[9] - position[0], expected, 1e-10)


def test_a_scene_files_orbit_keeps_to_its_own_axes_unless_it_names_a_frame(orrery):
    scene = (
        'epoch = 2451545.0\n[settings]\nunits = "solar"\n[[body]]\nmass = 1\n[[body]]\nmass = 0\n'
    )
    scene += "orbit = { around = 1, semi_major_axis = 2, true_anomaly = 90 }\n"
    read = Read(orrery, write(orrery, "in.toml", scene))
    assert_near(read.relative[1], (0, 2, 0), 1e-15)
    assert 'frame = "ecliptic"' in read.notes
    tilted = Read(orrery, "in.toml", "--frame", "ecliptic")
    assert_near(tilted.relative[1], (0, 1.83496412, 0.79555431), 1e-8)
    assert "frame" not in tilted.notes
    flat = write(orrery, "in.csv", "a,f\n2,90\n")
    equatorial = Read(orrery, "solar-system", "--add", flat, "--frame", "equatorial")
    assert_near(equatorial.relative[9], (0, 2, 0), 1e-15)


def test_apophis_passes_the_earth_where_its_elements_say(orrery):
    # REBOUND's IAS15 gives 38,057 km at 21:46, without the non-gravitational force.
    added = ["--add", INPUT / "apophis.csv", "--until", "2029-04-13T21:46:13"]
    end = final(orrery, "solar-system-moon", *added)
    assert math.dist(end[-1, 1:4], end[3, 1:4]) / KM == pytest.approx(38057, abs=5)
    message = orrery("run", "solar-system", *added, status=2).stderr
    assert "2029-04-1" in message
    assert "solar-system-moon" in message
    orrery("run", "solar-system", "--add", INPUT / "apophis.csv", "--until", "2001-01-01")


def test_asteroids_of_another_epoch_end_where_assist_has_them(orrery):
    end = final(
        orrery, "solar-system-moon", "--add", INPUT / "main_belt.csv", "--until", "JD2464653"
    )
    expected = np.loadtxt(
        INPUT / "main_belt.final.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)
    )
    assert (np.linalg.norm(end[10:, 1:4] - expected, axis=1) < 1000 * KM).all()


def test_each_body_of_a_catalogue_has_its_elements_at_its_own_epoch(orrery):
    days = [-400, -30, 0, 250, 700]
    rows = [f"b{day},{2451545 + day},2,.3,20,40,60,100" for day in days]
    write(orrery, "in.csv", "\n".join(["name,epoch,a,e,i,node,peri,f", *rows]))
    for k, day in enumerate(days):
        end = final(
            orrery, "solar-system", "--add", "in.csv", "--integrator", "radau15", "--until", day
        )
        assert_near(end[9 + k, 1:4] - end[0, 1:4], in_icrf(PROGRADE), 1e-9)


def test_a_scene_goes_to_the_epoch_of_a_large_catalogue(orrery):
    rows = [f"2452545,2,.3,20,40,60,{100 + k / 10}" for k in range(1001)]
    write(orrery, "in.csv", "\n".join(["epoch,a,e,i,node,peri,f", *rows]))
    read = Read(orrery, "solar-system", "--add", "in.csv")
    assert "the run starts on 2002-09-27" in read.notes
    assert_near(read.relative[9], in_icrf(PROGRADE), 1e-9)
    planets = final(orrery, "solar-system", "--integrator", "radau15", "--until", 1000)
    assert_near(read.rows[:9], planets, 1e-11)


def test_mercurys_central_body_keeps_its_shape_and_its_small_bodies(orrery):
    final(orrery, INPUT / "mercury_j2" / "big.in", "--until", "30day")
    # From SciPy's DOP853. The mean node, which leaves out the short periods, reaches −29.6°.
    node = float(elements_of(orrery, "end.csv")["MOON"]["node"]) - 360
    assert node == pytest.approx(-29.726245, abs=1e-4)
    deck = INPUT / "mercury_companion"
    assert_near(
        Read(orrery, deck / "big.in", "--add", deck / "small.in").relative[2], (1, 0, 0), 1e-14
    )


# The first and last transits of three planets in the model of Agol et al. 2021, from REBOUND.
@pytest.mark.parametrize(
    ("row", "date"),
    [
        (1, 7322.5179274733),
        (4, 7312.7139894),
        (7, 7662.5499336592),
        (4, 8770.4787111431),
        (7, 8769.8377936477),
    ],
)
def test_trappist_1_transits_when_the_published_solution_does(orrery, row, date):
    end = final(orrery, "trappist-1", "--integrator", "radau15", "--until", f"JD{2450000 + date}")
    x, _, z, vx = (end[row] - end[0])[1:5]
    assert z > 0
    assert abs(x / vx) * 86400 < 1


def test_times_of_transit_may_count_from_any_date(orrery):
    text = "name,mass_ratio,period,transit_time,e_cos_w,e_sin_w\nb,1e-5,10,7257.5,.1,-.2\n"
    end = final(orrery, write(orrery, "in.csv", text), "--until", 7287.5)
    x, y, z = (end[1] - end[0])[1:4]
    assert end[1, 0] == 1e-5
    assert_near([x, y], [0, 0], 1e-10)
    assert z > 0.1


@pytest.mark.parametrize(
    "form", [[], ["--to", "elements"], ["--to", "elements", "--frame", "equatorial"]]
)
def test_an_output_is_the_next_runs_input(orrery, tmp_path, form):
    method = ["--integrator", "radau15", "--with", "none"]
    whole = final(orrery, "solar-system-moon", *method, "--until", "2000-02-01")
    final(orrery, "solar-system-moon", *method, "--until", 10)
    orrery("convert", "end.csv", "half.csv", *form)
    end = final(orrery, "half.csv", *method, "--until", "2000-02-01")
    assert_near(end[:, 1:] - end[0, 1:], whole[:, 1:] - whole[0, 1:], 1e-11)
    assert table(tmp_path / "end.csv")[4]["name"] == "Moon"
    assert orrery.json("info", "half.csv")["epoch"] == 2451555
    assert motions(tmp_path / "end.csv")[:, 0].tolist() == whole[:, 0].tolist()


def test_a_snapshot_keeps_its_names_and_date(orrery):
    orrery("run", "solar-system", "--until", 10, "--output", "a.h5")
    orrery("convert", "a.h5", "a.hdf5")
    read = Read(orrery, "a.hdf5")
    row = table(orrery.folder / "read.csv")[3]
    assert (row["name"], row["frame"], float(row["epoch [JD]"])) == ("Earth", "equatorial", 2451555)
    assert_near(read.rows, Read(orrery, "a.h5").rows, 1e-13)


def test_a_table_of_systems_may_have_units_and_remarks(orrery, tmp_path):
    text = "Remarks,Io.semi_major_axis [km],Io.true_anomaly (rad),why\n"
    text += "first,448793.6121,0,a\n,299195.7414,3,\n"
    flags = ["--systems", write(orrery, "in.csv", text), "--until", 1e-9]
    orrery(
        "sweep", INPUT / "galilean.csv", *flags, "--vary", "Io.eccentricity=0", "--output", "a.h5"
    )
    position = swept_positions(tmp_path / "a.h5")
    assert_near(np.linalg.norm(position[:, 2] - position[:, 1], axis=-1), [0.003, 0.002], 1e-9)
    both = ["--vary", "Io.period=2"]
    assert "not both" in orrery("sweep", INPUT / "galilean.csv", *flags, *both, status=2).stderr


@pytest.mark.parametrize(
    ("titles", "cells", "cause"),
    [
        ("mass,a,e,i", "1e-9,,.1,3", "it has e but no a"),
        ("a,P", "1,10", "P is 10 days, but the orbit's size and masses make it 365.257"),
        ("q,e,P", "1,.5,365", "P is 365 days"),
        ("P,a,tc", "10,1,2451545", "P is 10 days"),
        ("q,Q,e", "1,3,.1", "e is 0.1, but q and Q make it 0.5"),
        ("a,e,f,M", "1,.1,90,0", "f is 90, but by M it is 0"),
        ("a,e,M,l", "1,.1,0,90", "l is 90, but by M it is 0"),
        ("a,e,w,pomega,node", "1,.1,10,90,0", "pomega is 90, but by peri it is 10"),
        ("a,e,ecosw,esinw", "1,.5,.1,0", "e is 0.5, but by e_cos_w and e_sin_w it is 0.1"),
        ("a,e,M,tp,epoch", "1,.1,90,2451545,2451545", "M is 90, but by tp it is 0"),
        ("a,e,tc,tp", "1,.1,2451545,2451545", "tp is 2451545, but by tc it is"),
        ("a,e,tp", "1,.1,2025/11/21", "tp is '2025/11/21', not a finite number; write a date as"),
    ],
)
def test_elements_that_disagree_are_refused(orrery, titles, cells, cause):
    name = write(orrery, "in.csv", f"{titles}\n{cells}\n")
    assert f"line 2: {cause}" in refused(orrery, name)
    assert f"line 2: {cause}" in refused(orrery, "solar-system", "--add", name)


def test_elements_that_agree_are_listed(orrery):
    passage = 2451545 - SINCE_PERICENTRE
    text = "a,P,e,i,node,peri,pomega,f,M,tp,epoch\n"
    text += f"2,1033,.3,20,40,60,100,100,65.3,{passage},2451545\n"
    read = Read(orrery, write(orrery, "in.csv", text))
    assert_near(read.relative[1], PROGRADE, 1e-9)
    assert "ignored P, pomega, f and M" in read.notes
    for units in ("solar", "si"):
        assert (
            "ignored P" in Read(orrery, "solar-system", "--add", "in.csv", "--units", units).notes
        )
    pair = "name,mass,a,P\nA,1,,\nB,1,.1,8.17\nb,0,1,258\n"
    assert "ignored P" in Read(orrery, write(orrery, "pair.csv", pair)).notes


@pytest.mark.parametrize("time", ["tp", "tc"])
def test_a_time_outranks_an_anomaly_without_an_epoch(orrery, time):
    alone = write(orrery, "a.csv", f"a,e,i,{time}\n2,.3,20,2451604.5\n")
    both = write(orrery, "b.csv", f"a,e,i,{time},ma\n2,.3,20,2451604.5,310\n")
    expected = Read(orrery, "solar-system", "--add", alone).rows
    read = Read(orrery, "solar-system", "--add", both)
    assert_near(read.rows, expected, 0)
    assert "ignored M" in read.notes


def test_titles_that_leave_a_doubt_are_refused(orrery):
    for text, cause in [
        ("A,E,I,OMEGA,M\n1,.3,20,30,0\n", "'OMEGA' could be the node"),
        ("a,epoch [UTC]\n1,2000-01-01\n", "end each date in Z"),
        ("mass,a,around\n0,.01,jupiter\n", "did you mean 'Jupiter'"),
    ]:
        assert cause in refused(orrery, "solar-system", "--add", write(orrery, "in.csv", text))
    capitals = write(orrery, "in.csv", "A,E,I,NODE,OMEGA,F\n2,.3,20,40,60,100\n")
    assert_near(Read(orrery, capitals).relative[1], PROGRADE, 1e-9)


@pytest.mark.parametrize(("unit", "time"), [("BJD-2450000", 7000.5), ("BTJD", 0.5)])
def test_a_title_may_say_where_its_dates_begin(orrery, unit, time):
    name = write(orrery, "in.csv", f"P,tc [{unit}]\n3,{time}\n")
    assert orrery.json("info", name)["elements_epoch"] == 2457000.5


def swept_systems(orrery, text, status=0):
    write(orrery, "b.csv", "name,a,e,i,node,peri,M\nb,2.5,.1,3,4,5,6\n")
    source = ["solar-system", "--add", "b.csv", "--systems", write(orrery, "systems.csv", text)]
    result = orrery("sweep", *source, "--for", 1e-9, "--output", "a.h5", "--force", status=status)
    if status != 0:
        return result.stderr
    position = swept_positions(orrery.folder / "a.h5")
    return position[:, -1] - position[:, 0]


@pytest.mark.parametrize("key", ["pericentre_time", "transit_time"])
def test_systems_take_dates_as_tables_do(orrery, key):
    text = f"a,e,i,node,peri,{key} [MJD],epoch\n2.5,.1,3,4,5,51604,2451545\n"
    expected = Read(orrery, "solar-system", "--add", write(orrery, "in.csv", text)).relative[-1]
    for column in [" [MJD]\n51604", "\nMJD\n51604", " [BJD-2450000]\n1604.5", " [day]\n59.5"]:
        assert_near(swept_systems(orrery, f"b.{key}{column}\n")[0], expected, 1e-9)
    assert "not a Julian date" in swept_systems(orrery, f"b.{key}\n51604\n", status=2)
    assert "no date in JD" in swept_systems(orrery, f"b.{key} [JD]\n51604\n", status=2)


def test_systems_read_cells_as_tables_do(orrery):
    grouped = swept_systems(orrery, 'b.semi_major_axis,b.mass\n"2,500",0\n', status=2)
    assert "line 2: the comma in '2,500'" in grouped
    expected = swept_systems(orrery, "b.semi_major_axis\n2.5\n2.6\n")
    for text in [
        "name,b.semi_major_axis\nx,2.5\n# off,9\n%2,2.6\n",
        f"b.semi_major_axis [km] b.mass (Mjup)\n{2.5 / KM} 0\n{2.6 / KM} 0\n",
        "b.semi_major_axis;b.mass\n2,500;0\n2,600;0\n",
        f"b.semi_major_axis,b.mass\nkm,Mjup\n{2.5 / KM},0\n{2.6 / KM},0\n",
    ]:
        assert_near(swept_systems(orrery, text), expected, 1e-12)


def test_a_scenes_epoch_that_is_no_julian_date_is_pointed_out(orrery):
    scene = 'epoch = {}\n[settings]\nunits = "solar"\n[[body]]\nmass = 1\n'
    assert "MJD51544.5" in Read(orrery, write(orrery, "a.toml", scene.format(51544.5))).notes
    assert "Julian" not in Read(orrery, write(orrery, "b.toml", scene.format(2451545))).notes
    assert "without quotes" in refused(orrery, write(orrery, "c.toml", scene.format("2000-01-01")))


def test_a_run_says_that_it_starts_at_a_transit_and_goes_backward(orrery):
    name = write(orrery, "in.csv", "P,tc\n3,70.5\n10,73\n")
    notes = orrery("run", name, "--until", 60).stderr
    assert "starts at t = 70.5 days on the file's clock" in notes
    assert "goes backward to --until 60" in notes
    assert "backward to" not in orrery("run", name, "--until", 80).stderr


def test_another_star_is_not_taken_for_the_scenes(orrery):
    text = "name,mass,a\n{},\nb,1e-6,0.0115\n"
    dwarf = write(orrery, "a.csv", text.format("Dwarf,0.09"))
    assert "'Dwarf', of 0.09 Msun, is not the scene's Sun" in refused(
        orrery, "solar-system", "--add", dwarf
    )
    read = Read(orrery, "solar-system", "--add", write(orrery, "b.csv", text.format("Sol,1")))
    assert "Sun stands for its central body 'Sol'" in read.notes


def test_a_frame_column_that_overrules_the_flag_is_pointed_out(orrery):
    name = write(orrery, "in.csv", "epoch,a,frame\n2451545,2,ecliptic\n")
    for source in ([name], ["solar-system", "--add", name]):
        assert "read it as ecliptic" in Read(orrery, *source, "--frame", "equatorial").notes
        assert "read it as" not in Read(orrery, *source, "--frame", "ecliptic").notes


def test_a_bare_year_is_no_time_of_pericentre(orrery):
    scene = 'epoch = 2451545.0\n[settings]\nunits = "solar"\n[[body]]\nmass = 1\n[[body]]\n'
    scene += "mass = 0\norbit = { semi_major_axis = 18, pericentre_time = TIME }\n"
    year = write(orrery, "year.toml", scene.replace("TIME", "1986.11"))
    assert "write a date" in orrery("info", year, status=2).stderr
    days = write(orrery, "days.toml", scene.replace("TIME", '"1986.11 day"'))
    sweep = ["sweep", days, "--until", 1, "--vary"]
    assert "write a date" in orrery(*sweep, "2.pericentre_time=2060,2062", status=2).stderr
    assert orrery.json(*sweep, "2.pericentre_time=60,62")["systems"] == 2
