// The bodies of a tile are listed in whatever order threads reach them. No result depends on that,
// since masses add up as integers.

#include "sim/cuda/mesh.cuh"

namespace orrery::gpu {
namespace {

constexpr int bodies_in_piece = 2048;

/// With its margins, the potential of one fits the shared memory of every card.
constexpr int tile_planes = 8, tile_side = 16;

struct alignas(8) Listing {
  int tile;
  std::uint32_t rank;
};

/// Gives each body its tile and a rank there. Neighbouring lanes mostly share a tile, so each run
/// of them asks once.
template <class Real>
struct RankInTile {
  MeshTiles layout;
  Bodies<Real> bodies;
  Real per_gm;
  Listing* listings;

  __device__ void operator()(std::size_t i) const {
    const int lane = threadIdx.x % 32;
    const bool present = i < static_cast<std::size_t>(bodies.count);
    int tile = -1;
    std::uint32_t mass = 0;
    if (present) {
      const box::Cloud cloud = box::Cloud::of(bodies, i, layout.side);
      tile = (cloud.along[0].middle / tile_planes * layout.across.y +
              cloud.along[1].middle / tile_side) *
                 layout.across.z +
             cloud.along[2].middle / tile_side;
      mass = __float2uint_ru(static_cast<float>(bodies.gm[i] * per_gm) * 0x1p30F);
    }
    const unsigned heads =
        __ballot_sync(whole_warp, __shfl_up_sync(whole_warp, tile, 1) != tile) | 1U;
    const unsigned so_far = whole_warp >> (31 - lane), later = heads & ~so_far;
    const int first = 31 - __clz(heads & so_far), last = later != 0 ? __ffs(later) - 2 : 31;
    for (int back = 1; back < 32; back *= 2) {
      const std::uint32_t more = __shfl_up_sync(whole_warp, mass, back);
      if (lane - back >= first) mass += more;
    }
    std::uint32_t before = 0;
    if (present && lane == last) {
      before = static_cast<std::uint32_t>(
          atomicAdd(reinterpret_cast<unsigned long long*>(layout.tiles + tile),
                    static_cast<unsigned long long>(mass) << 32U | (last - first + 1)));
    }
    before = __shfl_sync(whole_warp, before, last);
    if (present) listings[i] = {tile, before + lane - first};
  }
};

struct PlaceTile {
  MeshTiles layout;

  __device__ void operator()(std::size_t index) const {
    const MeshTiles::Tile tile = layout.tiles[index];
    MeshTiles::Totals& totals = *layout.totals;
    layout.starts[index] = atomicAdd(&totals.bodies, tile.bodies);
    if (tile.mass > totals.greatest_mass) atomicMax(&totals.greatest_mass, tile.mass);
    for (std::uint32_t number = 1; number * bodies_in_piece < tile.bodies; ++number) {
      layout.pieces[atomicAdd(&totals.pieces, 1U)] = {static_cast<int>(index),
                                                      static_cast<int>(number)};
    }
  }
};

struct ListBody {
  MeshTiles layout;
  const Listing* listings;

  __device__ void operator()(std::size_t i) const {
    const Listing own = listings[i];
    layout.listed[layout.starts[own.tile] + own.rank] = static_cast<std::uint32_t>(i);
  }
};

struct CopyTileMass {
  const MeshTiles::Tile* tiles;
  std::uint32_t* masses;

  __device__ void operator()(std::size_t index) const { masses[index] = tiles[index].mass; }
};

struct NoteTileMass {
  const std::uint32_t* masses;
  MeshTiles::Totals* totals;

  __device__ void operator()(std::size_t index) const {
    if (masses[index] > totals->greatest_mass) atomicMax(&totals->greatest_mass, masses[index]);
  }
};

/// A point takes at most 27/64 of each body, from at most eight tiles.
struct ChooseWhole {
  MeshTiles::Totals* totals;

  __device__ void operator()(std::size_t /*only*/) const {
    totals->whole = 0x1p60F / static_cast<float>(max(totals->greatest_mass, 1U));
  }
};

/// A block's bodies, and its tile's points with so many more on each side. The later pieces of
/// crowded tiles come first, since they take longest.
template <int margin>
struct TileView {
  static constexpr int row = tile_side + 2 * margin, plane = row * row;
  static constexpr int planes = tile_planes + 2 * margin, points = planes * plane;

  int side;
  int3 corner{};
  const std::uint32_t* listed = nullptr;
  int count = 0;

  __device__ explicit TileView(const MeshTiles& layout) : side(layout.side) {
    MeshTiles::Piece piece{static_cast<int>(blockIdx.x - layout.most_pieces), 0};
    if (blockIdx.x < layout.most_pieces) {
      if (blockIdx.x >= layout.totals->pieces) return;
      piece = layout.pieces[blockIdx.x];
    }
    const int before = piece.number * bodies_in_piece, rows = piece.tile / layout.across.z;
    listed = layout.listed + layout.starts[piece.tile] + before;
    count = min(static_cast<int>(layout.tiles[piece.tile].bodies) - before, bodies_in_piece);
    corner = {rows / layout.across.y * tile_planes - margin,
              rows % layout.across.y * tile_side - margin,
              piece.tile % layout.across.z * tile_side - margin};
  }

  /// Calls `visit(plane, index in the mesh)` for a point of the first plane and those behind it.
  template <class Visit>
  __device__ void through_planes(int first, const Visit& visit) const {
    const int in_plane =
        wrapped(corner.y + first / row, side) * side + wrapped(corner.z + first % row, side);
#pragma unroll
    for (int k = 0; k < planes; ++k)
      visit(k, row_start(wrapped(corner.x + k, side), 0, side) + in_plane);
  }

  __device__ int middle_of(const box::Cloud& cloud, int per_plane = plane,
                           int per_row = row) const {
    return (cloud.along[0].middle - corner.x) * per_plane +
           (cloud.along[1].middle - corner.y) * per_row + cloud.along[2].middle - corner.z;
  }
};

/// A thread for each point of a plane.
constexpr int deposit_threads = (TileView<1>::plane + 31) / 32 * 32;

template <class Real>
__global__ void __launch_bounds__(deposit_threads, 5)
    deposit_kernel(MeshTiles layout, Bodies<Real> bodies, Real per_gm, std::uint32_t* mesh) {
  using View = TileView<1>;
  __shared__ std::uint32_t masses[View::points];
  await_earlier_kernels();
  const View view(layout);
  if (view.count == 0) return;
  for (int point = threadIdx.x; point < View::points; point += deposit_threads) masses[point] = 0;
  __syncthreads();
  const float whole = layout.totals->whole;
  for (int k = threadIdx.x; k < view.count; k += deposit_threads) {
    const std::uint32_t i = view.listed[k];
    const box::Cloud cloud = box::Cloud::of(bodies, i, layout.side);
    const float mass = static_cast<float>(bodies.gm[i] * per_gm) * whole;
    std::uint32_t* first = masses + view.middle_of(cloud) - View::plane - View::row - 1;
#pragma unroll
    for (int n = 0; n < 27; ++n) {
      const int x = n / 9, y = n / 3 % 3, z = n % 3;
      atomicAdd(first + x * View::plane + y * View::row + z,
                __float2uint_rn(mass * cloud.along[0].weight[x] * cloud.along[1].weight[y] *
                                cloud.along[2].weight[z]));
    }
  }
  __syncthreads();
  if (threadIdx.x >= View::plane) return;
  view.through_planes(threadIdx.x, [&](int plane, std::size_t in_mesh) {
    const std::uint32_t mass = masses[plane * View::plane + threadIdx.x];
    if (mass != 0) atomicAdd(mesh + in_mesh, mass);
  });
}

constexpr int slope_margin = box::difference_reach(true) + 1;
/// A thread for every two points of a plane.
constexpr int pull_threads = TileView<slope_margin>::plane / 2;
/// Longer than its rows and planes, so that the bodies of a clump meet in few banks.
constexpr int padded_row = TileView<slope_margin>::row + 2;
constexpr int padded_plane = TileView<slope_margin>::row * padded_row + 2;

/// Of the point at `offset` from the middle, in the cloud's mean of the differences along its axis.
template <int reach>
__device__ __forceinline__ float slope_weight(const box::CloudAxis& cloud, int offset) {
  float weight = 0;
#pragma unroll
  for (int k = 0; k < 3; ++k) {
    const int by = offset + 1 - k;
    if (by != 0 && abs(by) <= reach)
      weight = fmaf(cloud.weight[k], box::difference_weight(by, reach), weight);
  }
  return weight;
}

template <int apart>
__device__ __forceinline__ float cloud_mean(const float* middle, const box::CloudAxis& cloud) {
  return fmaf(cloud.weight[0], middle[-apart],
              fmaf(cloud.weight[1], middle[0], cloud.weight[2] * middle[apart]));
}

/// What the points beyond the cloud add to the slope along one axis, whose points lie `ahead`
/// apart.
template <int reach, int ahead, int across, int other>
__device__ __forceinline__ float outer_slope(const float* middle, const box::CloudAxis& own,
                                             const box::CloudAxis& second,
                                             const box::CloudAxis& third) {
  float slope = 0;
#pragma unroll
  for (int offset = -reach - 1; offset <= reach + 1; ++offset) {
    if (abs(offset) <= 1) continue;
    float mean = 0;
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      mean = fmaf(second.weight[k],
                  cloud_mean<other>(middle + offset * ahead + (k - 1) * across, third), mean);
    }
    slope = fmaf(slope_weight<reach>(own, offset), mean, slope);
  }
  return slope;
}

/// The cloud's own points serve all three axes at once, so that no register has to keep them.
template <int reach, int plane = padded_plane, int row = padded_row>
__device__ __forceinline__ Vector3<float> slope_at(const float* middle, const box::Cloud& cloud) {
  const box::CloudAxis &x = cloud.along[0], &y = cloud.along[1], &z = cloud.along[2];
  Vector3<float> slope{outer_slope<reach, plane, row, 1>(middle, x, y, z),
                       outer_slope<reach, row, plane, 1>(middle, y, x, z),
                       outer_slope<reach, 1, plane, row>(middle, z, x, y)};
  const box::CloudAxis of_slope{
      0, {slope_weight<reach>(z, -1), slope_weight<reach>(z, 0), slope_weight<reach>(z, 1)}};
#pragma unroll
  for (int n = 0; n < 9; ++n) {
    const int i = n / 3, j = n % 3;
    const float* line = middle + (i - 1) * plane + (j - 1) * row;
    const float mean = cloud_mean<1>(line, z);
    slope = {fmaf(slope_weight<reach>(x, i - 1) * y.weight[j], mean, slope.x),
             fmaf(x.weight[i] * slope_weight<reach>(y, j - 1), mean, slope.y),
             fmaf(x.weight[i] * y.weight[j], cloud_mean<1>(line, of_slope), slope.z)};
  }
  return slope;
}

template <class Real, int reach>
__global__ void __launch_bounds__(pull_threads, 5)
    pull_kernel(MeshTiles layout, Bodies<Real> bodies, const float* mesh, float unit, float* out) {
  using View = TileView<slope_margin>;
  __shared__ float2 pairs[View::planes * padded_plane / 2];
  await_earlier_kernels();
  const View view(layout);
  if (view.count == 0) return;
  const int first = 2 * threadIdx.x;
  float2* own = pairs + (first / View::row * padded_row + first % View::row) / 2;
  view.through_planes(first, [&](int plane, std::size_t in_mesh) {
    own[plane * padded_plane / 2] = __ldg(reinterpret_cast<const float2*>(mesh + in_mesh));
  });
  __syncthreads();
  for (int k = threadIdx.x; k < view.count; k += pull_threads) {
    const std::uint32_t i = view.listed[k];
    const box::Cloud cloud = box::Cloud::of(bodies, i, layout.side);
    const float* middle =
        reinterpret_cast<const float*>(pairs) + view.middle_of(cloud, padded_plane, padded_row);
    store_vector(out, bodies.count, i, slope_at<reach>(middle, cloud) * unit);
  }
}

MeshTiles tiles_of_mesh(int side) {
  const auto across = [&](int size) { return static_cast<int>(blocks_for(side, size)); };
  return {side, {across(tile_planes), across(tile_side), across(tile_side)}};
}

}  // namespace

Mesh::Mesh(Cuda& device, Workspace<Cuda>& workspace, int side, bool with_tree)
    : device_(device),
      workspace_(workspace),
      with_tree_(with_tree),
      fourier_(device, side),
      factors_(fourier_.wave_factors(with_tree)),
      layout_(tiles_of_mesh(side)),
      tiles_(layout_.count()),
      starts_(layout_.count()),
      totals_(1) {
  layout_.tiles = tiles_.data();
  layout_.starts = starts_.data();
  layout_.totals = totals_.data();
}

template <class Real>
void Mesh::deposit(const Bodies<Real>& bodies, double gm, box::MeshSum<Cuda>* sum) {
  const std::size_t count = bodies.count, points = row_start(layout_.side, 0, layout_.side);
  cube_ = workspace_.hold<float>(points);
  layout_.most_pieces = static_cast<unsigned>(count / bodies_in_piece);
  reserve(listed_, count);
  reserve(pieces_, layout_.most_pieces);
  layout_.listed = listed_.data();
  layout_.pieces = pieces_.data();
  const auto per_gm = static_cast<Real>(1 / gm);
  // The mesh has several points for each body, and holds nothing yet.
  auto* listings = reinterpret_cast<Listing*>(cube_);
  device_.clear(layout_.tiles, layout_.count());
  device_.clear(layout_.totals, 1);
  device_.for_each(std::size_t{32} * blocks_for(count, 32),
                   RankInTile<Real>{layout_, bodies, per_gm, listings});
  device_.for_each(layout_.count(), PlaceTile{layout_});
  device_.for_each(count, ListBody{layout_, listings});
  auto* masses = reinterpret_cast<std::uint32_t*>(cube_);
  if (sum != nullptr) {
    // All ranks must count in one unit, which suits the tiles' whole masses.
    device_.for_each(layout_.count(), CopyTileMass{layout_.tiles, masses});
    sum->add_up(masses, layout_.count());
    device_.for_each(layout_.count(), NoteTileMass{masses, layout_.totals});
  }
  device_.for_each(1, ChooseWhole{layout_.totals});
  device_.clear(cube_, points);
  device_.launch(deposit_kernel<Real>, {layout_.most_pieces + layout_.count(), deposit_threads},
                 layout_, bodies, per_gm, masses);
  if (sum != nullptr) sum->add_up(masses, points);
}

template <class Real>
void Mesh::pull(const Bodies<Real>& bodies, float unit, float* out) {
  const auto kernel = with_tree_ ? pull_kernel<Real, box::difference_reach(true)>
                                 : pull_kernel<Real, box::difference_reach(false)>;
  device_.launch(kernel, {layout_.most_pieces + layout_.count(), pull_threads}, layout_, bodies,
                 potential(), unit, out);
}

template void Mesh::deposit(const Bodies<float>&, double, box::MeshSum<Cuda>*);
template void Mesh::deposit(const Bodies<double>&, double, box::MeshSum<Cuda>*);
template void Mesh::pull(const Bodies<float>&, float, float*);
template void Mesh::pull(const Bodies<double>&, float, float*);

}  // namespace orrery::gpu
