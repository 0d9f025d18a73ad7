// A periodic, expanding box, against Ewald's sum, Zel'dovich's wave and published figures.

#include "sim/model/box.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "sim/analysis/halos.hpp"
#include "sim/analysis/power_spectrum.hpp"
#include "sim/analysis/ripples.hpp"
#include "sim/analysis/wave_cube.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/scenes/source.hpp"
#include "tests/support/box.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/testing.hpp"

namespace orrery::testing {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// Of the pull on one body, in a box of side 1 with G = 1 (Ewald 1921).
Vec3 ewald_sum(const State& state, std::size_t body) {
  constexpr double split = 7;
  constexpr int waves = 7;
  Vec3 sum;
  for (std::size_t j = 0; j < state.size(); ++j) {
    if (j == body) continue;
    const Vec3 d = nearest_image(state.position[j] - state.position[body], {.box = 1});
    const double r = norm(d), x = split * r;
    sum += d * (state.mass[j] *
                (std::erfc(x) + std::numbers::inv_sqrtpi * 2 * x * std::exp(-x * x)) / (r * r * r));
    for (int a = 0; a <= waves; ++a) {
      for (int b = -waves; b <= waves; ++b) {
        for (int c = -waves; c <= waves; ++c) {
          const Vec3 k = vector_cast<double>(Vector3<int>{a, b, c}) * two_pi;
          if (std::tuple(a, b, c) <= std::tuple(0, 0, 0)) continue;
          sum += k * (4 * two_pi * state.mass[j] * std::exp(-dot(k, k) / (4 * split * split)) *
                      std::sin(dot(k, d)) / dot(k, k));
        }
      }
    }
  }
  return sum;
}

TEST_CASE("the expansion has the age and the growth of their closed forms") {
  const Epoch matter_only = Universe({.omega_m = 1, .omega_lambda = 0}).at_scale(0.25);
  CHECK(std::abs(matter_only.time * 100 / (2.0 / 3 / 8) - 1) < 1e-9);
  CHECK(std::abs(matter_only.growth / 0.25 - 1) < 1e-9);
  CHECK(std::abs(matter_only.second_growth / (-3.0 / 7 / 16) - 1) < 1e-9);
  const Universe flat({});
  const Epoch today = flat.at_scale(1);
  CHECK(std::abs(today.time * 150 * std::sqrt(0.692) / std::asinh(std::sqrt(0.692 / 0.308)) - 1) <
        1e-9);
  CHECK(std::abs(flat.at_time(today.time).a - 1) < 1e-12);
  // By quadrature of Heath's (1977) integral.
  CHECK(std::abs(flat.at_scale(0.5).growth / today.growth - 0.609076897409) < 1e-8);
  // Dark energy of w = −1/3 acts as curvature does, for which the age is elementary.
  const double open = 1 / 0.7 - 0.3 / (2 * std::pow(0.7, 1.5)) * std::acosh(2 / 0.3 - 1);
  for (const double dark : {0.0, 0.7}) {
    const Universe universe({.omega_m = 0.3, .omega_lambda = dark, .w0 = -1.0 / 3});
    CHECK(std::abs(universe.at_scale(1).time * 100 / open - 1) < 1e-8);
  }
  CHECK(mentions(error_of([] { Universe({.omega_m = 0.1, .omega_lambda = 2}).at_scale(1); }),
                 "no big bang"));
}

TEST_CASE("the fitted spectrum is near CAMB's") {
  // Eisenstein and Hu give 5% for the worst of their fit.
  const LinearPower power(Cosmology{});
  CHECK(std::abs(power.sigma_8() - 0.81) < 1e-9);
  for (const auto& [k, camb] : {std::pair(0.01, 21961.9), {0.1, 5423.77}, {1.0, 66.9052}})
    CHECK(std::abs(power(k) / camb - 1) < 0.04);
}

TEST_CASE("the Hartley transform of any side is its defining sum") {
  for (const int side : {1, 8, 12, 14}) {
    WaveCube cube(side, 1);
    const Vector3<int> at{3 % side, 5 % side, 2 % side};
    cube.values[cube.index(at.x, at.y, at.z)] = 1;
    cube.transform();
    const auto cas = [&](int n) {
      return std::cos(two_pi * n / side) + std::sin(two_pi * n / side);
    };
    int wrong = 0;
    cube.for_each_wave([&](std::size_t index, Vector3<int> k) {
      const double expected = cas(k.x * at.x) * cas(k.y * at.y) * cas(k.z * at.z);
      wrong += std::abs(cube.values[index] - expected) < 1e-5 ? 0 : 1;
    });
    CHECK(wrong == 0);
  }
}

TEST_ON_EACH_DEVICE("the forces in a box are Ewald's") {
  const Settings settings = box_settings(device, {});
  State unit = random_cloud(96);
  // A third are in a clump across a corner, whose cells are taken whole.
  for (std::size_t i = 0; i < unit.size(); i += 3) unit.position[i] *= 0.006;
  State state = unit;
  const double mass = mass_of_box(settings) / unit.total_mass(), a = 0.5;
  for (double& one : state.mass) one *= mass;
  for (Vec3& position : state.position) position *= settings.box;
  state.time = age_at(settings, a);
  std::vector<Vec3> exact(unit.size() / 2);
  for (std::size_t i = 0; i < exact.size(); ++i)
    exact[i] = ewald_sum(unit, i) * (settings.G * mass / std::pow(a * settings.box, 2));
  on_each_vector_target([&] {
    const std::vector<Vec3> found = make_simulation(settings, state)->accelerations();
    int within_median = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const double error = norm(found[i] - exact[i]) / norm(exact[i]);
      CHECK(error < 1e-2);
      within_median += error < 1e-3 ? 1 : 0;
    }
    CHECK(2 * within_median > std::ssize(exact));
  });
}

TEST_ON_EACH_DEVICE("a plane wave in a box grows as Zel'dovich says") {
  // A lattice follows a fluid only in waves that are far longer than its spacing.
  for (const auto& row : {std::pair("tree", 32), {"mesh", 48}}) {
    const char* solver = row.first;
    const int side = row.second;
    // The steps are long, since its large scales must be right at any step.
    const Settings settings =
        box_settings(device, {{"solver", solver}, {"eta", "0.1"}, {"softening", "0.1"}});
    const Universe& universe = universe_of(settings.cosmology);
    const Epoch start = universe.at_scale(0.5), end = universe.at_scale(1);
    const double k = two_pi / settings.box, size = 0.3 / (k * end.growth);
    State state;
    state.time = start.time;
    std::vector<double> lattice;
    for (int n = 0; n < side * side * side; ++n) {
      const Vector3<int> point{n % side, n / side % side, n / side / side};
      const Vec3 q = vector_cast<double>(point) * (settings.box / side);
      const Vec3 shift{size * std::sin(k * q.x), 0, 0};
      state.add(mass_of_box(settings) / (side * side * side), q + shift * start.growth,
                shift * (start.a * start.growth_rate));
      lattice.push_back(q.x);
    }
    INFO(std::string(solver));
    const State last = after(settings, state, {.until = end.time});
    for (int n = 0; n < side; ++n) {
      const Vec3 expected{lattice[n] + size * end.growth * std::sin(k * lattice[n]), 0, 0};
      CHECK(norm(nearest_image(last.position[n] - expected, settings)) < 1e-3 * size * end.growth);
    }
  }
}

TEST_ON_EACH_DEVICE("an even lattice of any side has no pull and no long waves") {
  const Settings settings = box_settings(device, {});
  for (const int side : {17, 19}) {
    State state{.time = age_at(settings, 1)};
    for (int n = 0; n < side * side * side; ++n) {
      const Vector3<int> point{n % side, n / side % side, n / side / side};
      state.add(mass_of_box(settings) / (side * side * side),
                vector_cast<double>(point) * (settings.box / side), {});
    }
    const double of_neighbour = settings.G * state.mass.front() * std::pow(side / settings.box, 2);
    const auto is_still = [&](const Vec3& pull) { return norm(pull) < 1e-4 * of_neighbour; };
    CHECK(std::ranges::all_of(make_simulation(settings, state)->accelerations(), is_still));
    const std::vector<PowerBin> bins = power_spectrum(state, settings);
    for (int k = 0; k < side / 2; ++k) CHECK(bins[k].power < 1e-11 * std::pow(settings.box, 3));
  }
}

TEST_ON_EACH_DEVICE("a box keeps Layzer and Irvine's energy and goes on to the same bits") {
  const Scene scene =
      load_source({.name = "cosmic-web",
                   .settings = {{"bodies", "512"},
                                {"box", "12"},
                                {"cosmology", "sigma_8=1.5"},
                                {"threads", "1"},
                                {"device", device == DeviceKind::gpu ? "gpu" : "cpu"}},
                   .parameters = {{"redshift", "9"}}});
  const double end = age_at(scene.settings, 0.7);
  const auto run = make_simulation(scene.settings, scene.state);
  const Diagnostics first = run->diagnostics();
  run->advance({.short_of = 0.9 * end});
  const State on_the_way = run->state();
  run->sample(0.99 * end);  // which takes steps, and undoes them
  run->advance({.until = end});
  CHECK(conservation_errors(first, run->diagnostics()).energy < 3e-3);
  CHECK(!find_halos(run->state(), scene.settings).empty());
  CHECK(after(scene.settings, on_the_way, {.until = end}).position == run->state().position);
}

/// Clumps of many sizes on a thin background, some across the box's faces, with unequal masses.
State clumpy_box(const Settings& settings, std::size_t count) {
  State state = random_cloud(count);
  const double mass = mass_of_box(settings) / state.total_mass();
  for (std::size_t i = 0; i < count; ++i) {
    const double clump = std::floor(static_cast<double>(i % 16 * (i % 16)) / 32);
    const Vec3 centre = Vec3{0.37, 0.59, 0.83} * clump;
    state.position[i] =
        (centre + state.position[i] * (clump == 7 ? 1 : 0.01 + 0.01 * clump)) * settings.box;
    state.mass[i] *= mass;
  }
  state.time = age_at(settings, 1);
  return state;
}

TEST_ON_EACH_DEVICE("a box's halos are the groups that comparing all pairs gives") {
  const Settings settings = box_settings(device, {});
  const State state = clumpy_box(settings, 900);
  const double link = 0.2 * mean_spacing(settings, state.size());
  std::vector<bool> seen(state.size());
  std::vector<std::int64_t> expected, found;
  for (std::size_t first = 0; first < state.size(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    std::vector<std::size_t> group{first};
    for (std::size_t k = 0; k < group.size(); ++k) {
      for (std::size_t j = 0; j < state.size(); ++j) {
        if (seen[j] ||
            norm(nearest_image(state.position[j] - state.position[group[k]], settings)) > link)
          continue;
        seen[j] = true;
        group.push_back(j);
      }
    }
    if (group.size() >= 32) expected.push_back(std::ssize(group));
  }
  for (const Halo& halo : find_halos(state, settings)) found.push_back(halo.members);
  std::ranges::sort(expected);
  std::ranges::sort(found);
  CHECK(expected.size() > 2);
  CHECK(found == expected);
}

TEST_ON_EACH_DEVICE("a box's power spectrum is that of the sum over its bodies") {
  const Settings settings = box_settings(device, {});
  const State state = clumpy_box(settings, 343);
  std::array<double, 4> sums{};
  for (int n = 0; n < 7 * 7 * 7; ++n) {
    const Vec3 k = vector_cast<double>(Vector3<int>{n % 7 - 3, n / 7 % 7 - 3, n / 49 - 3});
    std::complex<double> wave;
    for (std::size_t i = 0; i < state.size(); ++i)
      wave += std::polar(state.mass[i], two_pi * dot(k, state.position[i]) / settings.box);
    if (norm(k) < 3.5) sums[std::lround(norm(k))] += std::norm(wave / state.total_mass());
  }
  const std::vector<PowerBin> bins = power_spectrum(state, settings);
  for (int k = 1; k <= 3; ++k) {
    const double total = bins[k - 1].power * static_cast<double>(bins[k - 1].modes);
    CHECK(std::abs(total / std::pow(settings.box, 3) / sums[k] - 1) < 1e-3);
  }
}

TEST_ON_EACH_DEVICE("a box's pulls on any mesh are those of the CPU at a tight angle") {
  // Their meshes have every prime factor up to 17, and the last has crowded tiles.
  for (const std::size_t count :
       {13 * 13 * 13, 11 * 11 * 11, 17 * 17 * 17, 21 * 21 * 21, 25 * 25 * 25}) {
    if (device == DeviceKind::cpu && count > 2000) continue;
    for (const char* solver : {"mesh", "tree"}) {
      INFO(count << " bodies, " << std::string(solver));
      Settings settings = box_settings(device, {{"solver", solver}, {"softening", "0.1"}});
      const State state = clumpy_box(settings, count);
      const std::vector<Vec3> found = make_simulation(settings, state)->accelerations();
      settings.device = DeviceKind::cpu;
      settings.theta = 0.1;
      const std::vector<Vec3> exact = make_simulation(settings, state)->accelerations();
      std::size_t close = 0;
      for (std::size_t i = 0; i < count; ++i)
        close += norm(found[i] - exact[i]) < 2e-3 * norm(exact[i]) ? 1 : 0;
      CHECK(100 * close >= 99 * count);
    }
  }
}

TEST_ON_EACH_DEVICE("a box's bodies may have softening lengths of their own") {
  const Settings settings = box_settings(device, {{"softening", "0.1"}});
  State state = clumpy_box(settings, 1000);
  // Only the last is softer. It lies within its own length of the first, and far from the rest.
  state.position.back() = state.position.front() = {15, 85, 45};
  state.position.back().x += 0.4;
  const auto pull_of_last = [&](const Settings& with) {
    return make_simulation(with, state)->accelerations().front().x;
  };
  state.softening.assign(state.size(), 0.1);
  const Settings own = box_settings(device, {{"softening", "own"}});
  const double sharp = pull_of_last(settings);
  state.softening.back() = 0.4 / 1.4;
  // At half of its radius, the spline encloses 19/30 of the mass.
  const double newton = settings.G * state.mass.back() / (0.4 * 0.4);
  CHECK(std::abs((sharp - pull_of_last(own)) / newton - 11.0 / 30) < 1e-3);
}

TEST_CASE("a start of second order is where a run from an earlier one arrives") {
  Settings settings = box_settings(DeviceKind::cpu, {{"solver", "mesh"}, {"eta", "0.1"}});
  // Only the longest waves, which the lattice and the mesh both resolve.
  const LinearPower power({0.01, 0.095, 0.1, 0.2}, {2e4, 2e4, 1e-9, 1e-9});
  const auto start_at = [&](double a, int side) {
    State state;
    state.time = age_at(settings, a);
    for (const StateVector& one : rippled_lattice({side, a}, power, settings))
      state.add(mass_of_box(settings) / (side * side * side), one.position, one.velocity);
    return state;
  };
  const State early = start_at(0.05, 16), late = start_at(0.2, 16), fine = start_at(0.2, 32);
  const State arrived = after(settings, early, {.until = late.time});
  double miss = 0, of_first_order = 0;
  const Universe& universe = universe_of(settings.cosmology);
  const double faster =
      4 * universe.at_scale(0.2).growth_rate / universe.at_scale(0.05).growth_rate;
  for (std::size_t i = 0; i < late.size(); ++i) {
    miss += norm(arrived.velocity[i] - late.velocity[i]);
    of_first_order += norm(arrived.velocity[i] - early.velocity[i] * faster);
  }
  CHECK(miss < 0.2 * of_first_order);
  CHECK(norm(fine.position[2] - late.position[1]) < 1e-4);
}

}  // namespace
}  // namespace orrery::testing
