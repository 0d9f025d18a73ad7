#pragma once

// The GPU's mesh of sim/forces/box/mesh.hpp. Its one array holds the masses, their waves and the
// potential in turn. The bodies are listed by tiles, each of which a block holds in shared memory.

#include "sim/cuda/fourier.cuh"
#include "sim/devices/workspace.hpp"
#include "sim/forces/box/mesh_sum.hpp"

namespace orrery::gpu {

struct MeshTiles {
  /// Its mass is in 2⁻³⁰ of the whole, rounded up.
  struct alignas(8) Tile {
    std::uint32_t bodies, mass;
  };
  /// A crowded tile is cut into pieces, of which this is one after the first.
  struct alignas(8) Piece {
    int tile, number;
  };
  struct Totals {
    std::uint32_t bodies, pieces, greatest_mass;
    float whole;  ///< What the whole mass counts as in the mesh, so that no point overflows.
  };

  int side;
  int3 across;  ///< The tiles along each axis.
  Tile* tiles;
  std::uint32_t *starts, *listed;  ///< Where each tile's bodies begin, and those bodies.
  Piece* pieces;
  unsigned most_pieces;
  Totals* totals;

  unsigned count() const { return across.x * across.y * across.z; }
};

class Mesh {
 public:
  Mesh(Cuda& device, Workspace<Cuda>& workspace, int side, bool with_tree);

  template <class Real>
  void deposit(const Bodies<Real>& bodies, double gm, box::MeshSum<Cuda>* sum);
  void solve() { fourier_.solve(cube_, factors_.data(), &totals_.data()->whole, with_tree_); }
  const float* potential() const { return cube_; }
  template <class Real>
  void pull(const Bodies<Real>& bodies, float unit, float* out);

 private:
  Cuda& device_;
  Workspace<Cuda>& workspace_;
  bool with_tree_;
  Fourier fourier_;
  Buffer<box::WaveFactors> factors_;
  MeshTiles layout_;
  float* cube_ = nullptr;
  Buffer<MeshTiles::Tile> tiles_;
  Buffer<std::uint32_t> starts_, listed_;
  Buffer<MeshTiles::Piece> pieces_;
  Buffer<MeshTiles::Totals> totals_;
};

}  // namespace orrery::gpu
