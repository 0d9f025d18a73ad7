#pragma once

// Wisdom and Holman's map for one member within one thread, as `wh` or `hybrid`. With dual numbers
// it carries the member's variation too.

#include "sim/ensembles/system_motion.hpp"
#include "sim/integrators/planetary/map.hpp"

namespace orrery::ensemble {

template <class Number>
class SystemMap : public planetary::Map<SystemMap<Number>, OneThread, Number> {
  using Base = planetary::Map<SystemMap, OneThread, Number>;
  using Phase = planetary::Phase<double>;

 public:
  ORRERY_KERNEL explicit SystemMap(SystemMotion& motion)
      : m_(motion),
        groups_(motion.model.bodies,
                {motion.lists, motion.room, motion.room + room_for_laws(motion.model), motion.radau,
                 &motion.touches, &motion.effort}) {
    this->operators = {&motion.device, motion.member.coordinates<Number>(motion.model, motion.row),
                       motion.rounding, sums_};
  }

  ORRERY_KERNEL ORRERY_NOINLINE void begin_steps(double dt, StepSizes& sizes) {
    if (std::abs(dt) != std::abs(sizes.last) ||
        (is_hybrid() && hybrid().must_enter_again(this->own(m_), dt))) {
      if (sizes.last != 0) this->leave(m_, sizes.last, Accuracy::corrected);
      this->enter(m_, dt, Accuracy::corrected);
    }
    sizes.last = dt;
  }

  ORRERY_KERNEL void kick(double h) {
    double* v = this->own(m_).v;
    this->operators.kick(v, v, this->rate(m_), h);
  }

  /// The centre of mass is no part of MEGNO's variation, since it moves on a line.
  ORRERY_KERNEL void fix_centre() {
    for (int plane = 0; plane < 6; ++plane)
      m_.memory[plane * m_.model.slots() + m_.model.bodies + m_.member.central] = 0;
  }

  /// After so many steps that left the centre of mass alone, and ended half a kick ahead.
  ORRERY_KERNEL void catch_up(double dt, std::int64_t steps) {
    const auto [x, v] = this->own(m_);
    const int central = m_.member.central;
    m_.store(x, central,
             m_.load(x, central) + m_.load(v, central) * (dt * static_cast<double>(steps)));
    this->renew_rate(m_);
    kick(-dt / 2);
  }

  ORRERY_KERNEL Accelerations<double> pull_of_planets(SystemMotion& /*motion*/) const {
    double* gm = m_.other_gm;
    for (int i = 0; i < m_.model.slots(); ++i) gm[i] = m_.row.gm[i];
    for (int i = m_.member.central; i < m_.model.slots(); i += m_.model.bodies) gm[i] = 0;
    m_.mutual(m_.x, gm);
    return {m_.sum};
  }

  // The parts of the map that `hybrid` replaces.

  ORRERY_KERNEL void entered(SystemMotion& motion, double dt) {
    if (is_hybrid()) hybrid().entered(this->own(motion), dt);
  }
  ORRERY_KERNEL void drift_with_jumps(SystemMotion& motion, Phase phase, double h) {
    is_hybrid() ? hybrid().drift_with_jumps(phase, h) : Base::drift_with_jumps(motion, phase, h);
  }
  ORRERY_KERNEL void leave_close_pairs(SystemMotion& /*motion*/, double* position, double* rate,
                                       bool after_drift) {
    if (is_hybrid()) hybrid().leave_close_pairs(position, rate, after_drift);
  }
  ORRERY_KERNEL const std::uint8_t* uncorrected(SystemMotion& /*motion*/, Phase phase, double dt) {
    return is_hybrid() ? hybrid().uncorrected(phase, dt) : nullptr;
  }
  ORRERY_KERNEL void corrected(SystemMotion& /*motion*/, Phase phase) {
    if (is_hybrid()) hybrid().corrected(phase);
  }

 private:
  ORRERY_KERNEL bool is_hybrid() const { return m_.model.close_encounters; }

  ORRERY_KERNEL planetary::HybridSteps<OneThread, Number, SystemGroups<Number>> hybrid() {
    return {this->operators,   groups_,
            m_.bodies(),       m_.model.finds_contacts() ? m_.row.radius : nullptr,
            m_.size,           m_.memory + 3 * m_.size,
            m_.work,           m_.model.jump_allowance,
            m_.member.own_unit};
  }

  SystemMotion& m_;
  SystemGroups<Number> groups_;
  Vector3<Number> sums_[2];
};

}  // namespace orrery::ensemble
