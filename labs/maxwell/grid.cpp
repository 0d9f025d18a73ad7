#include "labs/maxwell/grid.hpp"

namespace orrery::lab::maxwell {

template <class Real>
HostGrid<Real>::HostGrid(Workspace& workspace, int nx, int ny, int nz) {
  const std::ptrdiff_t plane = nx * ny;
  const std::size_t nodes = plane * nz;
  // The curl reads a plane beyond each end. Whole cache lines keep a warp's loads aligned.
  const std::size_t margin = (plane + 31) / 32 * 32;
  const auto field = [&](bool changes, std::array<std::span<Real>, 3>& host) {
    std::array<Real*, 3> axes{};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<Real> zeros(nodes + 2 * margin);
      const Mirrored<Real> array = changes ? workspace.input_and_output(std::move(zeros))
                                           : workspace.input(std::move(zeros));
      axes[axis] = array.device + margin;
      host[axis] = array.host.subspan(margin, nodes);
    }
    return Field<Real>{axes[0], axes[1], axes[2]};
  };
  std::array<std::span<Real>, 3> magnetic;
  device = {nodes,
            {1, nx, plane},
            field(true, electric),
            field(true, magnetic),
            field(false, electric_step),
            field(false, magnetic_step)};
}

template struct HostGrid<float>;
template struct HostGrid<double>;

}  // namespace orrery::lab::maxwell
