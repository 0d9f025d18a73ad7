#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/teaching/live/snapshot.hpp"
#include "app/window/glide.hpp"
#include "app/window/presentation.hpp"
#include "render/output/image.hpp"
#include "render/renderer.hpp"

namespace orrery::window {

/// The picture: feeds renderers from snapshots. One renderer draws a run and one twin; with more
/// twins, each run gets a column and a renderer of its own.
class RunDisplay {
 public:
  RunDisplay() : renderers_(1) {}

  /// Adopts a newly loaded scene's view, and keeps `shown` on the same bodies across edits.
  /// Unless it is `filmed`, a running box glides from frame to frame.
  void update(const live::Snapshot& run, Presentation& shown, bool filmed);
  void adopt_view(const View& view, Presentation& shown);

  /// The rings of the selection and of warnings, the overlays and the tree's cells.
  Marks marks_for(const live::Snapshot& run, const Presentation& shown);
  void draw(const Presentation& shown, const Marks& marks, PictureSize size, double seconds);
  /// Without the room that panels take.
  Image photograph(const Presentation& shown, const Marks& marks, PictureSize size,
                   std::optional<double> seconds);

  Renderer& renderer() { return renderers_.front(); }
  /// Of the column under a pixel of the window.
  std::pair<Renderer&, Pixel> at(Pixel pixel);

 private:
  struct Fed {
    std::string name;
    live::Shared<State> bodies, state;
    live::Shared<Frame> frame, newest;  ///< The first is shown, or glided to.
    Glide glide;
  };

  /// A run's overlays, and what they were made from.
  struct Overlaid {
    live::Shared<State> state;
    Analysis analysis;
    double radius = 0;
    OverlayMaker maker;
    std::vector<Figure> figures;
  };

  void feed(const live::RunPicture& picture, std::size_t index, bool moving);
  Style column_style(Style style, std::size_t column, PictureSize whole) const;

  std::vector<Renderer> renderers_;
  std::vector<Fed> fed_;
  std::vector<Overlaid> overlaid_;
  std::int64_t loads_ = 0, starts_ = 0;
  std::vector<Viewport> columns_;
  std::unique_ptr<Photographer> photographer_;
  PictureSize photograph_size_;
};

}  // namespace orrery::window
