#pragma once

#include "labs/harness/study.hpp"

namespace orrery::lab::matmul {

/// Entry (row, column) of the square of the n × n matrix with entries row + column − 1. All count
/// from 1.
std::int64_t closed_form(std::int64_t n, std::int64_t row, std::int64_t column);

Study product_study();

}  // namespace orrery::lab::matmul
