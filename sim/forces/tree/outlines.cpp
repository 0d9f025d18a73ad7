#include "sim/forces/tree/outlines.hpp"

#include <algorithm>
#include <bit>

namespace orrery::tree {

template <class Real>
Outlines<Real>::Outlines(std::vector<Message> messages) {
  std::vector<std::vector<Box<Real>>> of_ranks;
  for (Message& message : messages) {
    const auto& given = of_ranks.emplace_back(message.next<std::vector<Box<Real>>>());
    leaves = std::max(leaves, static_cast<int>(std::bit_ceil(given.size())));
  }
  const std::size_t size = std::size_t{2} * leaves;
  boxes.resize(size * of_ranks.size());
  for (std::size_t rank = 0; rank < of_ranks.size(); ++rank) {
    Box<Real>* own = &boxes[size * rank];
    std::copy(of_ranks[rank].begin(), of_ranks[rank].end(), own + leaves);
    for (std::size_t k = size - 1; k > 1; --k) own[k / 2].include(own[k]);
  }
}

template struct Outlines<float>;
template struct Outlines<double>;

}  // namespace orrery::tree
