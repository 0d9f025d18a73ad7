#include "sim/integrators/planetary/encounter_groups.hpp"

#include <algorithm>
#include <map>

namespace orrery::planetary {

EncounterGroups::EncounterGroups(const std::vector<SlotPair>& pairs, std::size_t sources) {
  std::map<Slot, Slot> joined_to;
  const auto root = [&](Slot slot) {
    for (auto link = joined_to.find(slot); link != joined_to.end();) {
      const auto next = joined_to.find(slot = link->second);
      if (next != joined_to.end()) link->second = next->second;
      link = next;
    }
    return slot;
  };
  for (const SlotPair& pair : pairs) {
    if (pair.second >= sources) continue;
    const Slot a = root(pair.first), b = root(pair.second);
    if (a != b) joined_to[std::max(a, b)] = std::min(a, b);
  }

  std::map<Slot, std::vector<SlotPair>> groups;  // by their root, or their test particle
  for (const SlotPair& pair : pairs) {
    groups[pair.second < sources ? root(pair.first) : pair.second].push_back(pair);
  }
  starts.push_back(0);
  for (auto& [key, own] : groups) {
    const bool test_particle = key >= sources;
    for (std::size_t k = 0, met = own.size(); test_particle && k < met; ++k) {
      const auto group = groups.find(root(own[k].first));
      if (group == groups.end() || group->second.size() >= small_group) continue;
      own.insert(own.end(), group->second.begin(), group->second.end());
    }
    add(own, test_particle ? key : 0);
  }
}

void EncounterGroups::add(const std::vector<SlotPair>& pairs, Slot copied) {
  std::vector<SlotPair> links;  // both ways
  for (const SlotPair& pair : pairs) links.insert(links.end(), {pair, {pair.second, pair.first}});
  std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());
  std::vector<Slot> slots;
  for (const SlotPair& link : links) {
    if (slots.empty() || slots.back() != link.first) slots.push_back(link.first);
  }

  const std::uint32_t first = starts.back();
  auto link = links.begin();
  for (std::uint32_t k = 0; k < slots.size(); ++k) {
    const auto first_partner = static_cast<std::uint32_t>(partners.size());
    if (slots.size() <= small_group) {
      for (std::uint32_t other = 0; other < slots.size(); ++other) {
        if (other != k) partners.push_back(first + other);
      }
    } else {
      for (; link != links.end() && link->first == slots[k]; ++link) {
        partners.push_back(first + static_cast<std::uint32_t>(
                                       std::lower_bound(slots.begin(), slots.end(), link->second) -
                                       slots.begin()));
      }
    }
    members.push_back({slots[k], slots[k] < copied ? 1U : 0U, first_partner,
                       static_cast<std::uint32_t>(partners.size())});
  }
  starts.push_back(static_cast<std::uint32_t>(members.size()));
}

}  // namespace orrery::planetary
