#include "app/teaching/live/runner.hpp"

#include <algorithm>
#include <chrono>

#include "app/teaching/live/session.hpp"
#include "sim/base/turns.hpp"

namespace orrery::live {
namespace {

/// A dragged slider sends more than a slow run can follow, and only the last one matters.
bool replaces(const Command& later, const Command& earlier) {
  if (later.index() != earlier.index()) return false;
  if (const auto* seek = std::get_if<Seek>(&later)) return seek->time.has_value();
  return std::holds_alternative<SetSpeed>(later) || std::holds_alternative<Watch>(later);
}

bool sets_a_date(const Command& command) {
  const auto* regenerate = std::get_if<Regenerate>(&command);
  return regenerate != nullptr && regenerate->date;
}

bool loads(const Command& command) {
  return std::holds_alternative<Load>(command) || std::holds_alternative<Cue>(command);
}

/// Whether a command makes the one under way needless. A date is for the scene that is loading.
bool supersedes(const Command& later, bool loading) {
  return loads(later) || (sets_a_date(later) && !loading);
}

/// Of the commands that may take seconds.
std::string activity_of(const Command& command) {
  if (sets_a_date(command)) return "Running to the date (Esc cancels)";
  if (const auto* load = std::get_if<Load>(&command)) return "Loading " + load->source.name;
  if (const auto* cue = std::get_if<Cue>(&command)) return "Loading " + cue->load.source.name;
  if (std::holds_alternative<Regenerate>(command)) return "Generating the bodies";
  if (std::holds_alternative<SaveScene>(command)) return "Saving the scene";
  if (std::holds_alternative<StopRecording>(command)) return "Closing the recording";
  return {};
}

}  // namespace

Runner::Runner() : thread_([this] { serve(); }) {}

Runner::~Runner() { close(); }

void Runner::send(Command command) {
  const std::lock_guard lock(mutex_);
  if (!queue_.empty() && replaces(command, queue_.back())) {
    queue_.pop_back();
  } else {
    ++accepted_;
  }
  if (supersedes(command, loading_)) abandon_ = true;
  queue_.push_back(std::move(command));
  stop_ = true;
  wake_.notify_one();
}

Shared<Snapshot> Runner::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

bool Runner::caught_up() const {
  const std::lock_guard lock(mutex_);
  return snapshot_->commands_done == accepted_;
}

void Runner::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    abandon_ = true;
    stop_ = true;
    wake_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void Runner::serve() {
  Session session(abandon_);
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const std::optional<Command> command = next_command();
    lock.unlock();
    const auto tick_end =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(tick_seconds);
    Next next = Next::go_on;
    if (command) {
      Snapshot meanwhile = session.snapshot();
      meanwhile.activity = activity_of(*command);
      publish(std::move(meanwhile));
      session.obey(*command);
    } else {
      next = session.work(stop_, [&] { publish(session.snapshot()); });
    }
    Snapshot outcome = session.snapshot();
    outcome.idle = next == Next::wait_for_command;
    publish(std::move(outcome));
    give_way();
    lock.lock();
    const auto called = [this] { return closing_ || !queue_.empty(); };
    if (next == Next::wait_a_tick) wake_.wait_until(lock, tick_end, called);
    if (next == Next::wait_for_command) wake_.wait(lock, called);
  }
  lock.unlock();
  session.close();
  publish(session.snapshot());
}

/// Call it with the lock held.
std::optional<Command> Runner::next_command() {
  if (queue_.empty()) {
    stop_ = false;
    return std::nullopt;
  }
  Command command = std::move(queue_.front());
  queue_.pop_front();
  loading_ = loads(command);
  abandon_ = std::ranges::any_of(queue_,
                                 [&](const Command& later) { return supersedes(later, loading_); });
  return command;
}

void Runner::publish(Snapshot snapshot) {
  Shared<Snapshot> other = std::make_shared<Snapshot>(std::move(snapshot));
  const std::lock_guard lock(mutex_);
  snapshot_.swap(other);  // the old one is freed after the lock is let go
}

}  // namespace orrery::live
