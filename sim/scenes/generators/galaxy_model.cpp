#include "sim/scenes/generators/galaxy_model.hpp"

#include <algorithm>
#include <numbers>

#include "sim/physics/elementary.hpp"

namespace orrery {
namespace {

constexpr double pi = std::numbers::pi;
constexpr std::size_t grid_points = 192;
constexpr double disc_edge = 7;    // scale lengths
constexpr double bulge_edge = 15;  // scale lengths

double square(double x) { return x * x; }

/// A place between two points of a rising table.
struct Between {
  Between(const std::vector<double>& rising, double value) {
    const auto above = std::lower_bound(rising.begin() + 1, rising.end() - 1, value);
    upper = above - rising.begin();
    weight = std::clamp((value - above[-1]) / (above[0] - above[-1]), 0.0, 1.0);
  }

  double of(const std::vector<double>& table) const {
    return table[upper - 1] + weight * (table[upper] - table[upper - 1]);
  }

  std::size_t upper;
  double weight;
};

/// The share of an endless exponential disc within so many scale lengths.
double disc_share(double x) { return 1 - (1 + x) * elementary::exp(-x); }

/// The height, in units of z₀, below which lies that share of a sech²(z/z₀) sheet.
double sheet_height(double share) { return elementary::log(share / (1 - share)) / 2; }

/// Of a disc's pull on one of its own stars, averaged over the heights of both.
struct SheetKernel {
  double radial = 0;  ///< ⟨1/d³⟩
  double virial = 0;  ///< ⟨Δz²/2d³⟩, which sums to ⟨z·g⟩.
};

SheetKernel sheet_kernel(double distance, double height, double softening) {
  constexpr int layers = 24;
  SheetKernel kernel;
  for (int k = 0; k < layers; ++k) {
    // The difference of two heights has twice the variance, and nearly the same shape.
    const double dz = std::numbers::sqrt2 * height * sheet_height(0.5 + (k + 0.5) / (2 * layers));
    const double d2 = square(distance) + square(dz) + square(softening);
    kernel.radial += 1 / (d2 * std::sqrt(d2) * layers);
    kernel.virial += square(dz) / (2 * d2 * std::sqrt(d2) * layers);
  }
  return kernel;
}

}  // namespace

GalaxyShape GalaxyShape::scaled(double factor) const {
  const double size = std::sqrt(factor);
  return {disc_mass * factor,  disc_scale * size,  disc_height * size,
          bulge_mass * factor, bulge_scale * size, halo_mass * factor,
          halo_scale * size,   halo_radius * size, toomre_q};
}

GalaxyModel::GalaxyModel(const GalaxyShape& shape, double G, double softening)
    : shape_(shape), G_(G), softening_(softening) {
  const double first = std::min({shape.bulge_scale, shape.disc_scale, shape.halo_scale}) / 100;
  const double last =
      std::max({shape.halo_radius, disc_edge * shape.disc_scale, bulge_edge * shape.bulge_scale});
  const double step = elementary::log(last / first) / (grid_points - 1);
  Profile disc_within;
  for (std::size_t k = 0; k < grid_points; ++k) {
    radii_.push_back(first * elementary::exp(step * static_cast<double>(k)));
    disc_within.push_back(shape.disc_mass / disc_share(disc_edge) *
                          disc_share(std::min(radii_[k] / shape.disc_scale, disc_edge)));
  }
  bulge_ = spheroid(shape.bulge_mass, shape.bulge_scale, bulge_edge * shape.bulge_scale);
  halo_ = spheroid(shape.halo_mass, shape.halo_scale, shape.halo_radius);

  // The spheroids feel the disc as if it were a sphere.
  const Field disc = field_of(disc_within);
  const Field bulge = field_of(bulge_.mass_within);
  const Field halo = field_of(halo_.mass_within);
  Profile spheroids_pull;
  Profile pull;
  for (std::size_t k = 0; k < grid_points; ++k) {
    spheroids_pull.push_back(bulge.pull[k] + halo.pull[k]);
    pull.push_back(spheroids_pull[k] + disc.pull[k]);
    escape_speed_.push_back(std::sqrt(2 * (disc.depth[k] + bulge.depth[k] + halo.depth[k])));
  }
  balance(bulge_, pull);
  balance(halo_, pull);
  balance_disc(spheroids_pull);
}

GalaxyModel::Spheroid GalaxyModel::spheroid(double mass, double scale, double edge) const {
  Spheroid made;
  double within = 0;
  double last_radius = 0;
  double last_shell = 0;
  for (const double r : radii_) {
    const double taper = square(std::max(0.0, 1 - square(r / edge)));
    made.density.push_back(taper / (r * (r + scale) * square(r + scale)));
    const double shell = made.density.back() * r * r;
    within += (shell + last_shell) / 2 * (r - last_radius);
    made.mass_within.push_back(within);
    last_radius = r;
    last_shell = shell;
  }
  for (double& part : made.mass_within) part *= mass / within;
  return made;
}

GalaxyModel::Field GalaxyModel::field_of(const Profile& mass_within) const {
  Field field{Profile(grid_points), Profile(grid_points)};
  for (std::size_t shell = 1; shell < grid_points; ++shell) {
    const double gm = G_ * (mass_within[shell] - mass_within[shell - 1]);
    const double s = (radii_[shell] + radii_[shell - 1]) / 2;
    for (std::size_t k = 0; k < grid_points; ++k) {
      // A shell's softened potential is -2Gm over the sum of the distances to its near and far
      // side.
      const double r = radii_[k];
      const double far = std::sqrt(square(r + s) + square(softening_));
      const double near = std::sqrt(square(r - s) + square(softening_));
      field.depth[k] += 2 * gm / (far + near);
      field.pull[k] += 2 * gm * ((r + s) / far + (r - s) / near) / square(far + near);
    }
  }
  return field;
}

void GalaxyModel::balance(Spheroid& spheroid, const Profile& pull) const {
  const Profile& density = spheroid.density;
  spheroid.dispersion_squared.assign(grid_points, 0);
  double pressure = 0;
  for (std::size_t k = grid_points - 1; k-- > 0;) {
    pressure +=
        (density[k] * pull[k] + density[k + 1] * pull[k + 1]) / 2 * (radii_[k + 1] - radii_[k]);
    if (density[k] > 0) spheroid.dispersion_squared[k] = std::max(0.0, pressure / density[k]);
  }
}

double GalaxyModel::surface_density(double radius) const {
  return shape_.disc_mass / (2 * pi * square(shape_.disc_scale) * disc_share(disc_edge)) *
         elementary::exp(-radius / shape_.disc_scale);
}

GalaxyModel::DiscField GalaxyModel::disc_field() const {
  // Summed over circles around the star, on which the kernel is constant and the density smooth.
  constexpr int circles = 96;
  constexpr int spokes = 24;
  constexpr double step = 0.1;
  DiscField field{Profile(grid_points), Profile(grid_points)};
  for (int circle = 0; circle < circles; ++circle) {
    const double s = 2 * disc_edge * shape_.disc_scale * elementary::exp(-step * circle);
    const SheetKernel kernel = sheet_kernel(s, shape_.disc_height, softening_);
    const double area = s * s * step * 2 * pi / spokes;
    for (int spoke = 0; spoke < spokes; ++spoke) {
      const auto [cos, sin] = elementary::direction(180 * (spoke + 0.5) / spokes);
      for (std::size_t k = 0; k < grid_points; ++k) {
        const double gm = G_ * area * surface_density(norm(Vec3{radii_[k] + s * cos, s * sin, 0}));
        field.pull[k] -= gm * s * cos * kernel.radial;
        field.vertical_virial[k] += gm * kernel.virial;
      }
    }
  }
  return field;
}

void GalaxyModel::balance_disc(const Profile& spheroids_pull) {
  const DiscField disc = disc_field();
  Profile omega2;  // the squares of the angular and the epicyclic frequency
  Profile kappa2;
  for (std::size_t k = 0; k < grid_points; ++k) {
    omega2.push_back(std::max(spheroids_pull[k] + disc.pull[k], 1e-300) / radii_[k]);
  }
  for (std::size_t k = 0; k < grid_points; ++k) {
    const std::size_t in = std::max<std::size_t>(k, 1) - 1;
    const std::size_t out = std::min(k + 1, grid_points - 1);
    const double slope = (omega2[out] - omega2[in]) / (radii_[out] - radii_[in]);
    kappa2.push_back(std::clamp(radii_[k] * slope + 4 * omega2[k], omega2[k], 4 * omega2[k]));
  }
  const double scale = shape_.disc_scale;
  const double reference = 2.4 * scale;
  const double reference_variance =
      square(shape_.toomre_q * 3.36 * G_ * surface_density(reference)) /
      Between(radii_, reference).of(kappa2);
  const double mean_square_height = square(pi * shape_.disc_height) / 12;
  for (std::size_t k = 0; k < grid_points; ++k) {
    const double r = radii_[k];
    const double circular2 = omega2[k] * r * r;
    // The variance follows the surface density, but levels off in the core, where rotation fails.
    const double cored = std::sqrt(r * r + square(scale));
    const double variance =
        reference_variance *
        elementary::exp((std::sqrt(square(reference) + square(scale)) - cored) / scale);
    const double flattening = kappa2[k] / (4 * omega2[k]);
    const double mean_square =
        std::max(0.0, circular2 + variance * (1 - r / scale - r * r / (cored * scale)));
    const double azimuthal_variance = std::min(variance * flattening, mean_square);
    rotation_.push_back(std::sqrt(mean_square - azimuthal_variance));
    radial_dispersion_.push_back(std::sqrt(variance));
    azimuthal_dispersion_.push_back(std::sqrt(azimuthal_variance));
    const double slant = std::sqrt(r * r + mean_square_height);
    vertical_dispersion_.push_back(std::sqrt(
        disc.vertical_virial[k] +
        mean_square_height * std::max(0.0, Between(radii_, slant).of(spheroids_pull)) / slant));
  }
}

StateVector GalaxyModel::disc_star(Random& random) const {
  double lengths = disc_edge;
  while (lengths >= disc_edge) {
    const double first = random.uniform();
    lengths = -elementary::log(first * random.uniform());
  }
  const double r = lengths * shape_.disc_scale;
  const double z = shape_.disc_height * sheet_height(random.uniform());
  const auto [cos, sin] = elementary::direction(random.uniform(0, 360));
  const Between here(radii_, r);
  const Vec3 kick = random.gaussian_vector();
  const double outward = kick.x * here.of(radial_dispersion_);
  const double forward = kick.y * here.of(azimuthal_dispersion_) + here.of(rotation_);
  return {{r * cos, r * sin, z},
          {outward * cos - forward * sin, outward * sin + forward * cos,
           kick.z * here.of(vertical_dispersion_)}};
}

StateVector GalaxyModel::draw(const Spheroid& spheroid, Random& random) const {
  const Profile& within = spheroid.mass_within;
  const Between here(within, random.uniform(within.front(), within.back()));
  const Vec3 position = random.unit_vector() * here.of(radii_);
  // Speeds as in a polytrope with the local dispersion and escape speed. Unlike a Gaussian's, none
  // has to be cut off, which would leave the spheroid too cold.
  const double escape = here.of(escape_speed_);
  const double variance = std::max(here.of(spheroid.dispersion_squared), 1e-9 * square(escape));
  const double rest = 2 * random.gamma(std::max(1.0, (square(escape) / variance - 3) / 2));
  const Vec3 kick = random.gaussian_vector();
  return {position, kick * (escape / std::sqrt(dot(kick, kick) + rest))};
}

}  // namespace orrery
