#pragma once

#include <memory>
#include <string>

#include "app/teaching/live/live_run.hpp"
#include "app/teaching/live/playback.hpp"
#include "app/teaching/live/replay.hpp"
#include "app/teaching/live/studies.hpp"

namespace orrery::live {

/// All that the worker thread does, without the thread: it hands each command to the part that it
/// concerns, and does a little work at a time. This is the one place that the worker's errors
/// reach.
class Session {
 public:
  /// Raising `abandon` gives up a scene that is on its way to a date.
  explicit Session(const StopFlag& abandon = never_stop) : abandon_(abandon) {}

  void obey(const Command& command);
  Next work(
      const StopFlag& stop, const std::function<void()>& publish = [] {});
  /// Ends a recording.
  void close();

  Snapshot snapshot() const;

 private:
  /// The latest cue, for as long as the run keeps to it.
  struct Script {
    Cue cue;
    std::size_t leg = 0;  ///< That the run is in.
    double began = 0;     ///< The player's time at the start of that leg.
  };

  void handle(const Load& load);
  void handle(const Cue& cue);
  void handle(const Regenerate& regenerate);
  void handle(const Change& change);
  void handle(const Pause& pause);
  void handle(const PauseAt& pause) { playback_.pause_at(pause.time); }
  void handle(const SingleStep& /*step*/) { playback_.single_step(); }
  void handle(const Reset& reset);
  void handle(const SetSpeed& speed);
  void handle(const Seek& seek);
  void handle(const ContinueFromHere& command);
  void handle(const Fork& fork);
  void handle(const Edit& edit);
  void handle(const Undo& undo);
  void handle(const Record& record) { live().record(record); }
  void handle(const StopRecording& /*stop*/) { close(); }
  void handle(const SaveScene& save);
  void handle(const Watch& watch);
  void handle(const Benchmark& benchmark);
  void handle(const StopBenchmark& /*stop*/) { studies_.stop_benchmark(); }
  void handle(const MeasureConvergence& command);
  void handle(const Weighing& weighing) { studies_.start_weighing(weighing); }
  void handle(const Filming& filming);
  void handle(const FilmFrameTaken& /*taken*/) { playback_.film_frame_taken(player()); }
  void handle(const CheckGpu& /*check*/) {}  // every command does

  bool behind_script() const;
  bool leg_has_ended() const;
  bool next_leg_is_due() const;
  /// Starts the legs that are due, or with `skip` all that are left, and sets the pace.
  void follow_script(bool skip);
  /// If the command would take the run where the lesson does not.
  void leave_script_for(const Command& command);

  /// Returns true if the GPU has failed since the last call.
  bool survive_gpu_failure();

  // These throw InputError if there is no such thing.
  Player& player() const;
  LiveRun& live() const;
  Replay* replay() const { return dynamic_cast<Replay*>(player_.get()); }

  void play(std::unique_ptr<Player> next, const Source& source);
  /// After anything that gives a failed run another chance or moves it in time.
  void carry_on();
  double flat_out_speed() const;

  const StopFlag& abandon_;
  Notices notices_;
  std::unique_ptr<Player> player_;
  Source source_;
  std::int64_t loads_ = 0, starts_ = 0;
  Playback playback_;
  std::optional<Script> script_;
  Studies studies_;
  Watch watch_;
  std::string failure_;
  bool gpu_failed_ = false;
  std::int64_t commands_done_ = 0;
};

}  // namespace orrery::live
