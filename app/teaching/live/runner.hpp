#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "app/teaching/live/snapshot.hpp"

namespace orrery::live {

/// The viewer's worker thread: commands in, newest snapshot out. The lock is held only to pass
/// those, so `send` and `snapshot` never wait for the simulation.
class Runner {
 public:
  Runner();
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Cancels a slow step, measurement or benchmark point, which starts again after the command.
  void send(Command command);

  /// Gives up a scene that is on its way to a date, and keeps the run that it would have replaced.
  /// So does sending another scene or date.
  void abandon_loading() { abandon_ = true; }

  /// Never null.
  Shared<Snapshot> snapshot() const;

  /// Whether `snapshot` shows the outcome of every command sent.
  bool caught_up() const;

  /// Drops waiting commands, closes a recording and ends the thread; the last snapshot says how
  /// that went.
  void close();

 private:
  void serve();
  std::optional<Command> next_command();
  void publish(Snapshot snapshot);

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Command> queue_;
  std::int64_t accepted_ = 0;  ///< Commands sent, less those that a later one replaced.
  bool closing_ = false;
  bool loading_ = false;  ///< Whether the latest command taken loads a scene.
  Shared<Snapshot> snapshot_ = std::make_shared<Snapshot>();
  StopFlag stop_{false}, abandon_{false};
  std::thread thread_;
};

}  // namespace orrery::live
