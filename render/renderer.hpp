#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "render/camera.hpp"
#include "render/style.hpp"
#include "sim/model/frame.hpp"

namespace orrery {

enum class Run : std::uint8_t { original, twin };

/// How frames reach OpenGL.
struct Feed {
  enum class Path : std::uint8_t { host, interop, host_copy };

  Path path = Path::host;
  std::string name;    ///< "host memory", "CUDA-GL interop" or "host copy".
  std::string advice;  ///< Why, and how to get the other path.
};

/// As glViewport takes it: from the framebuffer's bottom left corner.
struct Viewport {
  int x = 0, y = 0, width = 0, height = 0;
};

/// Draws a run, or a run and its twin. Needs a current OpenGL 3.3 core context, and
/// `load_opengl` (render/context.hpp), from before it is made until after it is gone.
class Renderer {
 public:
  Renderer();
  ~Renderer();
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;

  /// Takes masses, components, names, radii and who has gone, and shows the state. Trails go on,
  /// so call it again after a merger, a removal or an edit.
  void set_bodies(const State& state, Run run = Run::original);
  /// Of a run that has bodies. In a fixed potential the centre of mass does not move uniformly.
  void set_forces(std::span<const Force> forces, Run run = Run::original);
  /// Of a run that has bodies: its box and universe, or that it has none.
  void set_box(const Settings& settings, Run run = Run::original);
  /// For both runs, from the next `set_bodies` on. Trails lie behind the bodies either way.
  void set_direction(const Settings& settings);
  void remove_twin();
  /// Forgets trails and exposure: for a new scene or a reset, before `set_bodies`.
  void restart();

  /// Copies a frame, which is then free to be filled again, and extends the trails. Going back in
  /// time cuts them. A frame of another size than the bodies is ignored.
  void show(const Frame& frame, Run run = Run::original);
  /// The same with true velocities, which a Frame lacks: better arrows and trails for few bodies.
  void show(const State& state, Run run = Run::original);

  /// In a box, bodies can glide from one frame to the next. Call the first before the next is
  /// shown, and then the second with the share of the way that they have gone.
  void keep_frame(Run run = Run::original);
  void set_glide(double share, Run run = Run::original);

  /// Into the bound framebuffer, which stays bound. Exposure adapts over `seconds` since the last
  /// picture; without them it is measured afresh.
  void draw(const Camera& camera, const Style& style, const Viewport& viewport,
            const Marks& marks = {}, std::optional<double> seconds = {});

  /// The camera that a view asks for, fitted to the bodies if it gives no radius.
  Camera camera_for(const View& view);
  /// Sets radius and centre to hold nearly all visible bodies. Keeps what is followed.
  void fit(Camera& camera, const Style& style);
  /// Stops following and turning, without moving the picture.
  void release(Camera& camera);

  /// Of the last picture drawn; side by side, of the half under `near`.
  const Lens& lens(Pixel near = {}) const;
  /// The original run's bodies that are drawn as discs.
  std::vector<std::size_t> planets() const;
  /// What the clock and the title covered in the last picture.
  const Area& heading() const;
  /// What the last picture's sky was centred on; empty if there was none. It reaches the right
  /// edge.
  const Area& sky() const;
  /// The visible body nearest a click on the last picture, if one is within `reach` pixels.
  std::optional<std::size_t> body_at(Pixel click, double reach = 20);

  /// Of the original run's last frame.
  Feed feed() const;
  /// The other path from the next frame on. ORRERY_NO_INTEROP=1 starts with interop off.
  void allow_interop(bool allow);

 private:
  void draw_from_outside(const Camera& camera, const Style& style, const Viewport& viewport,
                         const Marks& marks, std::optional<double> seconds);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The path that frames on the GPU would take in the current context.
Feed probe_interop();

}  // namespace orrery
