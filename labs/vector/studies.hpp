#pragma once

#include "labs/harness/study.hpp"

namespace orrery::lab::vectors {

Study saxpy_study();
Study dot_study();

}  // namespace orrery::lab::vectors
