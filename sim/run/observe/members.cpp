#include "sim/run/observe/members.hpp"

#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "sim/devices/cores.hpp"
#include "sim/io/table/cells.hpp"
#include "sim/run/note.hpp"
#include "sim/run/observe/observing_times.hpp"
#include "sim/run/progress.hpp"
#include "sim/run/shared_options.hpp"
#include "sim/run/sweep.hpp"
#include "sim/scenes/catalogue.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_observed_members = 1'000'000;

/// Keeps a member's first warning, so that thousands do not reach the terminal.
struct MemberListener final : Listener {
  void note(std::string_view /*text*/) noexcept override {}
  void warning(const Warning& warning) noexcept override {
    if (first.empty()) first = warning.message;
  }
  void status(std::string_view /*text*/) noexcept override {}

  std::string first;
};

/// Returns how many of the texts are not empty.
std::size_t warn_of_members(const std::vector<std::string>& texts, const char* what) {
  const auto given = [](const std::string& text) { return !text.empty(); };
  const std::int64_t count = std::ranges::count_if(texts, given);
  if (count == 0) return 0;
  const auto first = std::ranges::find_if(texts, given);
  print_warning({"members",
                 fmt::format("{} of {} members {}. The first is member {}: {}", with_commas(count),
                             with_commas(std::ssize(texts)), what, first - texts.begin(), *first)});
  return count;
}

/// A name in quotes may hold line ends.
std::vector<std::string_view> rows_of(std::string_view table) {
  std::vector<std::string_view> rows;
  bool quoted = false;
  for (std::size_t start = 0, k = 0; k < table.size(); ++k) {
    quoted ^= table[k] == '"';
    if (quoted || table[k] != '\n') continue;
    rows.push_back(table.substr(start, k - start));
    start = k + 1;
  }
  return rows;
}

}  // namespace

bool observes_sweep(const Arguments& arguments) {
  return std::ranges::any_of(sweep_axis_options(),
                             [&](const Option& one) { return arguments.has(one.name); }) ||
         (!is_scene(arguments.text("SOURCE").value_or(default_source)) &&
          is_sweep_file(arguments.text("SOURCE").value_or("")));
}

ObservedSweep::ObservedSweep(const Arguments& arguments)
    : arguments_(arguments), on_gpu_(arguments.text("--device") == "gpu") {
  const std::string source = arguments.text("SOURCE").value_or("");
  if (!is_scene(source) && is_sweep_file(source)) {
    for (const Option& option : with_source_options(sweep_axis_options(), false)) {
      if (arguments.has(option.name) && !lists(" SOURCE --threads --device ", option.name))
        throw InputError(fmt::format("a sweep's file is observed as it was made, so it takes no {}",
                                     option.name));
    }
    plan_ = std::make_unique<SweepPlan>(plan_of(read_sweep(source), source));
    has_method_ = true;
  } else {
    SweepRequest request = sweep_request_from(arguments);
    request.members_only = true;
    plan_ = std::make_unique<SweepPlan>(request);
    print_notes(plan_->scene());
    if (request.orbit_clones && !arguments.has("--of")) {
      const std::vector<std::string>& names = scene().state.name;
      const auto body = std::ranges::find(names, request.orbit_clones->state.name.front());
      arguments_ = arguments_.with("--of", {std::to_string(body - names.begin() + 1)});
    }
  }
  const bool has_end = has_method_ || plan_->scatters();
  if (has_end && !arguments.has("--until") && !arguments.has("--for") && !arguments.has("--at"))
    arguments_ = arguments_.with("--until", {fmt::format("{}", plan_->until())});
  for (const SweepAxis& axis : plan_->axes()) {
    size_ *= axis.size;
    if (size_ > most_observed_members)
      throw InputError(
          fmt::format("at most {} members can be observed", with_commas(most_observed_members)));
  }
}

Timeline ObservedSweep::timeline_of(std::size_t member) const {
  System system = plan_->member(member);
  Scene own = scene();
  own.notes.clear();
  own.settings =
      overridden(system.settings, {{"device", on_gpu_ ? "gpu" : "cpu"}, {"threads", "1"}});
  own.state = std::move(system.state);
  if (has_method_) own.choices = {own.settings.control, own.settings.integrator};
  // A built-in scene's own method was not made for other bodies.
  if (own.choices.own_method_until) own.choices.own_method_until = 0;
  return {plan_->source(), std::move(own)};
}

std::size_t ObservedSweep::for_each(const std::function<void(std::size_t, Timeline&)>& observe,
                                    const StopFlag& stop) const {
  std::vector<std::string> warnings(size_), faults(size_);
  std::atomic<std::size_t> done = 0, stopped = 0;
  const std::thread::id caller = std::this_thread::get_id();
  Progress progress;
  const auto observe_one = [&](std::size_t member) {
    MemberListener heard;
    try {
      Timeline timeline = timeline_of(member);
      observe(member, timeline);
      if (timeline.was_stopped()) ++stopped;
    } catch (const TooManyRows&) {
      throw;
    } catch (const InputError& error) {
      faults[member] = error.what();
    } catch (const RunError& error) {
      faults[member] = error.what();
    }
    warnings[member] = std::move(heard.first);
  };
  const auto threads = arguments_.integer("--threads").value_or(scene().settings.threads);
  in_parallel(size_, on_gpu_ ? 1 : static_cast<int>(threads), 1, [&](std::size_t member) {
    if (stop) throw Interrupted();
    observe_one(member);
    const std::size_t count = ++done;
    if (std::this_thread::get_id() == caller && progress.due())
      progress.show(static_cast<double>(count) / static_cast<double>(size_),
                    fmt::format("member {}", count));
  });
  if (std::ranges::count(faults, "") == 0) throw InputError(faults.front());
  if (stopped > 0) {
    print_note(fmt::format("--stop-on ended {} of {} members early, and they have no later rows.",
                           stopped.load(), size_));
  }
  warn_of_members(warnings, "have warnings");
  return size_ - warn_of_members(faults, "are left out");
}

std::string ObservedSweep::table(const std::function<std::string(Timeline&)>& table_of,
                                 const StopFlag& stop) const {
  std::vector<std::string> tables(size_);
  std::atomic<std::size_t> rows = 0;
  for_each(
      [&](std::size_t member, Timeline& timeline) {
        tables[member] = table_of(timeline);
        require_few_rows(static_cast<double>(rows += rows_of(tables[member]).size() - 1), 1);
      },
      stop);
  std::string text;
  for (std::size_t member = 0; member < size_; ++member) {
    if (tables[member].empty()) continue;
    std::string titles = ",member", cells = fmt::format(",{}", member);
    const std::vector<std::size_t> indices = indices_of(member, plan_->axes());
    for (std::size_t a = 0; a < indices.size(); ++a) {
      for (const SweepAxis::Column& column : plan_->axes()[a].columns) {
        if (plan_->axes()[a].name == "clone") break;
        titles +=
            "," + table::text_cell(column.unit.empty() ? column.key
                                                       : column.key + " [" + column.unit + "]");
        cells += fmt::format(",{}", column.values[indices[a]]);
      }
    }
    const std::vector<std::string_view> own = rows_of(tables[member]);
    if (text.empty()) text = fmt::format("{}{}\n", own.front(), titles);
    for (std::size_t k = 1; k < own.size(); ++k) text += fmt::format("{}{}\n", own[k], cells);
  }
  return text;
}

}  // namespace orrery
