#include "render/bodies/drawn_run.hpp"

#include <algorithm>

#include "sim/model/hierarchy.hpp"

namespace orrery {
namespace {

constexpr std::size_t sample_size = 2048;

Vec3 position_of(const Vertex& vertex) { return {vertex.x, vertex.y, vertex.z}; }

}  // namespace

void DrawnRun::set_bodies(const State& state, double sign) {
  if (std::exchange(sign_, sign) != sign) tracks_.clear();
  // With fewer bodies than before, indices have shifted.
  if (std::exchange(starting_over_, false) || state.size() < appearance_.size()) tracks_.clear();
  appearance_ = Appearance(state);
  for (const Planet& planet : appearance_.planets) tracks_.try_emplace(planet.index);
  gl::allocate(looks_, appearance_.size() * sizeof(Look), appearance_.looks.data(), GL_STATIC_DRAW);
  show(state);
}

void DrawnRun::set_box(const Settings& settings) {
  if (std::exchange(box_side_, settings.box) != settings.box) note_move();
  cosmology_ = cosmology_of(settings);
}

BoxNow DrawnRun::box() const {
  if (!cosmology_) return {};
  return {box_side_, universe_of(*cosmology_).at_time(time()).a};
}

void DrawnRun::keep_frame() {
  const std::size_t bytes = appearance_.size() * sizeof(Vertex);
  gl::allocate(earlier_, bytes, nullptr, GL_DYNAMIC_DRAW);
  glBindBuffer(GL_COPY_READ_BUFFER, vertices_.name());
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, static_cast<GLsizeiptr>(bytes));
  earlier_time_ = time_;
}

void DrawnRun::set_glide(double share) {
  if (std::exchange(glide_, share) != share) note_move();
}

void DrawnRun::note_move() {
  static std::int64_t moves_of_all_runs = 0;
  moves_ = ++moves_of_all_runs;
}

void DrawnRun::take(const Frame& frame, bool allow_interop) {
  vertices_.fill(frame, allow_interop);
  time_ = frame.time;
  glide_ = 1;
  note_move();
  starting_over_ = false;
  const std::size_t stride = (frame.size / sample_size) | 1U;  // odd: scenes interleave in twos
  std::vector<Vertex> some((frame.size + stride - 1) / stride);
  frame.copy_to_host(some, 0, stride);
  sample_.clear();
  for (std::size_t i = 0; i < some.size(); ++i) {
    if (appearance_.looks[i * stride].size == 0) continue;
    sample_.push_back({i * stride, position_of(some[i]), some[i].speed});
  }
}

void DrawnRun::sample_planets() {
  for (const Planet& planet : appearance_.planets) {
    const Waypoint& now = tracks_.at(planet.index).now();
    sample_.push_back({planet.index, now.position, norm(now.velocity)});
  }
}

void DrawnRun::show(const Frame& frame, bool allow_interop) {
  if (frame.size != appearance_.size()) return;
  take(frame, allow_interop);
  // Each copy from the GPU has a fixed cost, and planets tend to be neighbours in the list.
  std::vector<Vertex> block;
  std::size_t first = 0;
  for (auto& [index, track] : tracks_) {
    if (index >= first + block.size()) {
      first = index;
      block.resize(std::min(Appearance::most_planets, frame.size - first));
      frame.copy_to_host(block, first);
    }
    track.add(track_time(), position_of(block[index - first]), block[index - first].speed);
  }
  sample_planets();
  centre_.carry_to(time_, appearance_, sample_);
}

void DrawnRun::show(const State& state) {
  if (state.size() != appearance_.size()) return;
  host_frame_.assign(state);
  take(host_frame_, false);
  // Looking for moons in a crowd would cost more than drawing it.
  std::optional<Hierarchy> hierarchy;
  if (state.size() <= Hierarchy::few_attractors) hierarchy.emplace(state);
  for (auto& [index, track] : tracks_) {
    const BodyGroup primaries = hierarchy ? hierarchy->primaries(index) : BodyGroup{};
    const Vec3& velocity = state.velocity[index];
    const bool moon = primaries.size() > 1;
    track.add(track_time(), state.position[index], velocity * sign_,
              moon ? norm(velocity - state.velocity[primaries.back()]) : INFINITY);
  }
  sample_planets();
  centre_.measure(state, appearance_, sample_);
}

void DrawnRun::forget_tracks() {
  for (auto& entry : tracks_) {
    const Waypoint now = entry.second.now();
    entry.second = {};
    entry.second.add(now.time, now.position, now.velocity);
  }
  starting_over_ = true;
}

void DrawnRun::watch(const Camera& camera, std::vector<std::size_t> marked) {
  std::vector<std::size_t> wanted = std::move(marked);
  for (const Planet& planet : appearance_.planets) wanted.push_back(planet.index);
  if (camera.follow) wanted.push_back(*camera.follow);
  if (camera.trails_about) wanted.push_back(*camera.trails_about);
  if (camera.corotate)
    wanted.insert(wanted.end(), camera.corotate->begin(), camera.corotate->end());
  std::erase_if(tracks_, [&](const auto& entry) {
    return std::find(wanted.begin(), wanted.end(), entry.first) == wanted.end();
  });
  for (const std::size_t index : wanted) {
    if (index >= appearance_.size() || tracks_.contains(index)) continue;
    const Vertex vertex = vertices_.read(index, 1).front();
    tracks_[index].add(track_time(), position_of(vertex), vertex.speed);
  }
}

const Track* DrawnRun::track(std::optional<std::size_t> index) const {
  const auto found = index ? tracks_.find(*index) : tracks_.end();
  return found == tracks_.end() ? nullptr : &found->second;
}

Axes DrawnRun::corotating_axes(const Camera& camera, double time) const {
  if (!camera.corotate) return {};
  const auto [first, second] = *camera.corotate;
  if (track(first) == nullptr || track(second) == nullptr) return {};
  const Waypoint a = track(first)->at(time);
  const Waypoint b = track(second)->at(time);
  const Vec3 apart = b.position - a.position;
  const double total = appearance_.mass[first] + appearance_.mass[second];
  Axes axes{a.position + apart * (total > 0 ? appearance_.mass[second] / total : 0.5)};
  if (norm(apart) == 0) return axes;
  axes.x = apart / norm(apart);
  // The orbit's pole, on the side of z so that the picture is not turned over.
  for (const Vec3& ahead : {b.velocity - a.velocity, Vec3{0, 1, 0}, Vec3{1, 0, 0}}) {
    const Vec3 pole = cross(axes.x, ahead);
    if (norm(pole) <= 1e-6 * norm(ahead)) continue;
    axes.z = pole / std::copysign(norm(pole), pole.z);
    break;
  }
  axes.y = cross(axes.z, axes.x);
  return axes;
}

Axes DrawnRun::anchor(const Camera& camera) const {
  Axes axes = corotating_axes(camera, track_time());
  if (const Track* followed = track(camera.follow)) {
    axes.origin = followed->now().position;
  } else if (camera.follow_centre_of_mass) {
    axes.origin = centre_.now();
  }
  return axes;
}

void DrawnRun::add_points() const {
  glBindVertexArray(layout_.name());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.name());
  glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
  glBindBuffer(GL_ARRAY_BUFFER, looks_.name());
  glVertexAttribIPointer(1, 4, GL_UNSIGNED_BYTE, 0, nullptr);
  glBindBuffer(GL_ARRAY_BUFFER, buffers().earlier);
  glVertexAttribPointer(2, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), nullptr);
  for (const GLuint attribute : {0, 1, 2}) glEnableVertexAttribArray(attribute);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(appearance_.size()));
  glDisable(GL_BLEND);
}

}  // namespace orrery
