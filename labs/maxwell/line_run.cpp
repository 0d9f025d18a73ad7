#include <algorithm>

#include "labs/maxwell/grid.hpp"
#include "labs/maxwell/signals.hpp"
#include "labs/maxwell/studies.hpp"

namespace orrery::lab::maxwell {
namespace {

/// The wave varies only along the line, so cells may be this many times as wide as they are long.
constexpr double width = 4;
/// Just inside Courant's limit.
const double dt = 0.99 / std::sqrt(1 + 2 / (width * width));
constexpr int steps_per_sample = 16;

/// The permittivity of each cell along the line, with a 0 for the nothing beyond each end.
std::vector<double> permittivities(const Line& line) {
  std::vector<double> cells{0};
  for (const Layer& layer : line.layers) cells.insert(cells.end(), layer.cells, layer.permittivity);
  cells.push_back(0);
  return cells;
}

int planes_of(const Line& line) { return static_cast<int>(permittivities(line).size()) - 1; }

/// Each entry is the time step times an edge's length over the area that it pierces, over ε or μ.
template <class Real>
void fill_materials(const HostGrid<Real>& grid, const Line& line) {
  const CrossSection& section = line.section;
  const int side = section.side;
  const std::vector<double> cells = permittivities(line);
  const auto is_open = [&](int node) { return section.nodes[node] == CrossSection::Node::filling; };
  for (std::size_t node = 0; node < grid.device.nodes; ++node) {
    const int at = static_cast<int>(node % section.nodes.size());
    const std::size_t z = node / section.nodes.size();
    const bool has_x = at % side < side - 1;
    const bool has_y = at / side < side - 1;
    const bool has_z = cells[z + 1] > 0;
    const auto entry = [](bool exists, double divisor) {
      return static_cast<Real>(exists ? dt / divisor : 0);
    };
    const double between_cells = (cells[z] + cells[z + 1]) / 2;
    grid.electric_step[0][node] = entry(has_x && (is_open(at) || is_open(at + 1)), between_cells);
    grid.electric_step[1][node] =
        entry(has_y && (is_open(at) || is_open(at + side)), between_cells);
    grid.electric_step[2][node] = entry(has_z && is_open(at), cells[z + 1] * width * width);
    grid.magnetic_step[0][node] = entry(has_y && has_z, 1);
    grid.magnetic_step[1][node] = entry(has_x && has_z, 1);
    grid.magnetic_step[2][node] = entry(has_x && has_y, width * width);
  }
}

template <class Real>
Ports<Real> ports_of(Workspace& workspace, const CrossSection& section) {
  const std::vector<double> volts = section.potential();
  std::vector<Real> mode;
  for (const int stride : {1, section.side}) {
    for (int node = 0; node < std::ssize(volts); ++node) {
      const bool exists = node / stride % section.side < section.side - 1;
      mode.push_back(static_cast<Real>(exists ? volts[node] - volts[node + stride] : 0));
    }
  }
  return {static_cast<Real>(dt), workspace.input(std::move(mode)).device,
          workspace.scratch<Real>(4 * volts.size()), section.path_start, section.path_length};
}

template <class Real>
class LineRun {
 public:
  LineRun(Workspace& workspace, const Line& line)
      : processor_(workspace.processor()), ports_(ports_of<Real>(workspace, line.section)) {
    const HostGrid<Real> grid(workspace, line.section.side, line.section.side, planes_of(line));
    fill_materials(grid, line);
    grid_ = grid.device;
    double crossing = pulse_length;
    for (const Layer& layer : line.layers) crossing += layer.cells * std::sqrt(layer.permittivity);
    batch_.resize(2 * static_cast<std::size_t>(crossing / dt / steps_per_sample));
    voltages_ = workspace.scratch<Real>(batch_.size());
  }

  /// In batches, each as long as the pulse takes to cross the line, until one is silent.
  void run() {
    for (const Field<Real>& field : {grid_.electric, grid_.magnetic}) {
      for (Real* axis : {field.x, field.y, field.z})
        processor_.clear(axis, grid_.nodes * sizeof(Real));
    }
    processor_.clear(ports_.earlier, 4 * grid_.strides.z * sizeof(Real));
    signals = {dt, steps_per_sample};
    steps = 0;
    constexpr double silence = 2e-5;
    constexpr int most_batches = 100;
    double loudest = 1;
    for (int batch = 0; batch < most_batches && loudest > silence; ++batch) {
      processor_.visit([&](auto& device) { queue_batch(device); });
      processor_.copy(batch_.data(), voltages_, batch_.size() * sizeof(Real));
      loudest = 0;
      for (std::size_t i = 0; i < batch_.size(); ++i) {
        (i % 2 == 0 ? signals.first : signals.second).push_back(batch_[i]);
        loudest = worse(loudest, std::abs(batch_[i]));
      }
    }
  }

  Cost cost() const { return cost_of(grid_, steps); }

  Signals signals;
  int steps = 0;

 private:
  template <class D>
  void queue_batch(D& device) {
    using On = Kernels<D, Real>;
    for (std::size_t at = 0; at < batch_.size(); at += 2) {
      for (int i = 0; i < steps_per_sample; ++i, ++steps) {
        On::leapfrog(device, grid_);
        On::terminate(device, grid_, ports_, static_cast<Real>(pulse((steps + 0.5) * dt)));
      }
      On::probe(device, grid_, ports_, voltages_ + at);
    }
  }

  Processor& processor_;
  Ports<Real> ports_;
  Grid<Real> grid_;
  std::vector<Real> batch_;
  Real* voltages_;
};

template <class Real>
Trial prepare(Workspace& workspace, const Line& line) {
  const auto run = std::make_shared<LineRun<Real>>(workspace, line);
  const auto check = [=] {
    Verdict verdict = judge(line, run->signals);
    verdict.cost = run->cost();
    verdict.figures.insert(verdict.figures.begin(), {"steps", static_cast<double>(run->steps)});
    return verdict;
  };
  return {[run] { run->run(); }, check};
}

}  // namespace

Study line_study(const Line& line) {
  return {.name = line.name,
          .title = line.title + ": a pulse, until it has died away",
          .size_name = "nodes",
          .sizes = {line.section.nodes.size() * planes_of(line)},
          .prepare = in_each_precision(
              [line]<class Real>(Real, Workspace& workspace, const Contender&, std::size_t) {
                return prepare<Real>(workspace, line);
              })};
}

}  // namespace orrery::lab::maxwell
