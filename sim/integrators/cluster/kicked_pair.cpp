// A bound pair that is only weakly disturbed drifts along its Kepler orbit, and is kicked by the
// tides at the points of Gauss's rule (Laskar and Robutel 2001). The steps are even in the
// eccentric anomaly, in which a tide's effect is a short Fourier series however eccentric the orbit
// is. So some fourteen kicks serve for a whole turn.

#include "sim/devices/instructions.hpp"
#include "sim/integrators/cluster/subsystem.hpp"

namespace orrery::cluster {
namespace {

struct GaussPoint {
  double place, weight;
};

constexpr std::array<GaussPoint, 8> gauss_points{{{0.019855071751231884, 0.050614268145188130},
                                                  {0.101666761293186630, 0.111190517226687235},
                                                  {0.237233795041835507, 0.156853322938943644},
                                                  {0.408282678752175098, 0.181341891689180991},
                                                  {0.591717321247824902, 0.181341891689180991},
                                                  {0.762766204958164493, 0.156853322938943644},
                                                  {0.898333238706813370, 0.111190517226687235},
                                                  {0.980144928248768116, 0.050614268145188130}}};

/// Of eccentric anomaly. The widest gap between two points then fits Stumpff's series.
constexpr double longest_arc = 3.5;

/// Its steps are in Kepler's universal variable s, which grows as the time over the distance.
struct KickedPair {
  using Orbit = kepler::Orbit<double, kepler::Exactly>;

  std::array<double, 2> gm;
  Vec3 x, v;
  double left;  ///< On the pair's own clock.
  double end, rate;
  std::span<Perturber> perturbers;

  double total() const { return gm[0] + gm[1]; }

  void follow() {
    for (bool arrives = false; !arrives;) {
      const Orbit orbit(x, v, total());
      const double longest = longest_arc / std::sqrt(orbit.beta);
      // The eccentric anomaly gains at least the mean one less 2.
      double s = orbit.beta * left / total();
      if (s < 2 * longest) {
        Vec3 end_x = x, end_v = v;
        kepler::drift<kepler::Exactly>(end_x, end_v, total(), left);
        s += (dot(end_x, end_v) - orbit.eta) / total();
      }
      arrives = !(s > longest);
      step(arrives ? s : std::fmin(longest, s / 2));
    }
    // The kicks have changed the time of arrival by a trifle.
    kepler::drift<kepler::Exactly>(x, v, total(), left);
  }

  void step(double s) {
    double done = 0;
    for (const GaussPoint& point : gauss_points) {
      drift(s * (point.place - done));
      kick(s * point.weight * norm(x) / rate);
      done = point.place;
    }
    drift(s * (1 - done));
  }

  void drift(double s) {
    const Orbit orbit(x, v, total());
    const double z = orbit.beta * s * s;
    const double g2 = s * s * kepler::stumpff<2>(z, z * z);
    const double g3 = s * s * s * kepler::stumpff<3>(z, z * z);
    left -= orbit.r * s + orbit.eta * g2 + orbit.zeta * g3;
    orbit.move(s - orbit.beta * g3, g2, x, v);
  }

  void kick(double dt) {
    const std::array places{x * (-gm[1] / total()), x * (gm[0] / total())};
    const double rest = left / rate;
    std::array<Vec3, 2> tides;
    for (Perturber& other : perturbers) {
      const Vec3 push = other.exchange(end - rest, places, gm, tides) * dt;
      other.push_v += push;
      other.push_x += push * rest;
    }
    v += (tides[1] - tides[0]) * dt;
  }
};

}  // namespace

void follow_kicked(Star& a, Star& b, double start, double end, double rate,
                   std::span<Perturber> perturbers) {
  for (Perturber& other : perturbers) other.push_x += other.push_v * (end - start);
  KickedPair pair{{a.gm, b.gm}, b.x - a.x, b.v - a.v, (end - start) * rate, end, rate, perturbers};
  with_best_instructions([&pair] { pair.follow(); });
  set_relative_motion(a, b, pair.x, pair.v);
}

}  // namespace orrery::cluster
