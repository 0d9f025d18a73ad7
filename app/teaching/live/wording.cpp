#include "app/teaching/live/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/teaching/experiments/twin.hpp"

namespace orrery::live {
namespace {

/// Without their parameters.
std::string forces_label(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text == "none") return "Newton alone";
  std::string label;
  for (const std::string_view force : pieces(text, ' ')) {
    label += label.empty() ? "with " : " + ";
    label += force.substr(0, force.find(':'));
  }
  return label;
}

}  // namespace

std::string in_panel_words(const std::string& message) {
  static const std::map<std::string, std::string> labels{
      {"collisions", "Collisions"},   {"date", "Start at"},
      {"device", "Device"},           {"dt", "Time step"},
      {"integrator", "Integrator"},   {"kernel", "Kernel"},
      {"precision", "Precision"},     {"rounding", "Rounding"},
      {"remove-beyond", "Remove at"}, {"softening", "Softening"},
      {"solver", "Solver"},           {"theta", "Opening θ"},
      {"threads", "Threads"},         {"stop-on", "Stop on"},
      {"eta", "Accuracy η"},          {"levels", "Halvings"},
      {"neighbours", "Neighbours"},   {"softening-law", "Softening law"}};
  std::string text;
  bool setting = false;  // within "set A to 1, or B to 2"
  for (std::size_t at = 0; at < message.size();) {
    const bool flag = message.compare(at, 2, "--") == 0 && (at == 0 || message[at - 1] == ' ');
    const std::size_t end =
        flag
            ? std::min(message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at), message.size())
            : at;
    const auto label = flag ? labels.find(message.substr(at + 2, end - at - 2)) : labels.end();
    if (label == labels.end()) {
      text += message[at++];
      if (text.ends_with(". ") || text.ends_with("; ")) setting = false;
      continue;
    }
    const bool given = text.ends_with("give ") || text.ends_with("Give ");
    if (given) text.replace(text.size() - 5, 4, text.ends_with("Give ") ? "Set" : "set");
    const bool another =
        setting && (text.ends_with(" or ") || text.ends_with(" and ") || text.ends_with(", "));
    setting = setting || given;
    text += label->second;
    if ((given || another) && message.compare(end, 1, " ") == 0) text += " to";
    at = end;
  }
  return text;
}

std::string mark_label(std::string_view key, const std::string& value) {
  constexpr std::size_t longest_value = 12;
  if (key == "with") return forces_label(value);
  // "gpu" speaks for itself, and "0.01" does not.
  if (is_setting(key) && setting_row(key).type == SettingRow::Type::choice && key != "collisions") {
    return value;
  }
  return value.size() > longest_value ? std::string(key) : fmt::format("{} {}", key, value);
}

std::string own_value(const Settings& settings, const std::string& key, const std::string& twins) {
  std::string whole = setting_text(settings, key);
  if (key != "cosmology") return whole;
  std::vector<std::string_view> items = pieces(whole, ',');
  std::erase_if(items, [&](std::string_view item) {
    const std::string name = "," + std::string(item.substr(0, item.find('=') + 1));
    return ("," + squeezed(twins, " ")).find(name) == std::string::npos;
  });
  return fmt::to_string(fmt::join(items, ","));
}

std::string run_label(const Overrides& change) {
  std::string text;
  for (const auto& [key, value] : change) {
    if (!text.empty()) text += ", ";
    text += key == "with"                             ? forces_label(value)
            : key == "rounding" || key == "cosmology" ? value
                                                      : describe_change({{key, value}});
  }
  return text;
}

std::string message_of(const std::exception& error) {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return no_memory ? "out of memory; try fewer bodies" : error.what();
}

}  // namespace orrery::live
