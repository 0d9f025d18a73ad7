#include "labs/matmul/product.hpp"
#include "labs/matmul/studies.hpp"
#include "labs/vector/studies.hpp"
#include "tests/labs/support.hpp"

namespace orrery::lab {
namespace {

/// The experiment's own matrices are symmetric, and would hide a transposition.
template <class T>
void check_unsymmetric_product(DeviceKind device, const std::string& kernel, int rows, int n) {
  const auto whole_numbers = [](std::size_t count, int stream) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i)
      values[i] = static_cast<T>(std::floor(20 * sample(i, stream)));
    return values;
  };
  Processor processor(where_of(device), 1);
  Workspace workspace(processor);
  const auto a = workspace.input(whole_numbers(rows * n, 0));
  const auto b = workspace.input(whole_numbers(n * n, 1));
  const auto c = workspace.output<T>(rows * n);
  const matmul::Product<T> product{a.device, b.device, c.device, rows, n};
  workspace.send();
  const auto multiply = processor.visit([&](auto& on) { return multiplier(on, kernel, product); });
  multiply();
  workspace.fetch();
  int wrong = 0;
  for (int i = 0; i < rows * n; ++i) {
    T sum = 0;
    for (int k = 0; k < n; ++k) sum += a.host[i / n * n + k] * b.host[k * n + i % n];
    wrong += sum == c.host[i] ? 0 : 1;
  }
  INFO(kernel << ", " << rows << " x " << n);
  CHECK(wrong == 0);
}

TEST_CASE("the closed form is the sum that it stands for") {
  constexpr int n = 7;
  for (int i = 0; i < n * n; ++i) {
    const int row = i / n + 1;
    const int column = i % n + 1;
    int sum = 0;
    for (int k = 1; k <= n; ++k) sum += (row + k - 1) * (k + column - 1);
    CHECK(matmul::closed_form(n, row, column) == sum);
  }
}

TEST_ON_EACH_DEVICE("every matrix kernel multiplies whatever the shape") {
  for (const std::string& kernel : kernels_of(matmul::product_study(), device)) {
    for (const auto& [rows, n] : {std::pair{1, 1}, {3, 263}, {131, 131}}) {
      check_unsymmetric_product<float>(device, kernel, rows, n);
      check_unsymmetric_product<double>(device, kernel, rows, n);
      if (kernel != matmul::cublas)
        check_unsymmetric_product<std::int64_t>(device, kernel, rows, n);
    }
  }
}

TEST_ON_EACH_DEVICE("floats round once the sums pass 2^24 and integers never") {
  const Study study = matmul::product_study();
  const auto error = [&](Number number, std::size_t n) {
    return figure_in(verdict_of(study, {where_of(device), number, matmul::register_tiles}, n),
                     "error");
  };
  CHECK(error(Number::float32, 190) == 0);
  CHECK(error(Number::float32, 257) > 0);
  CHECK(error(Number::int64, 257) == 0);
  check_passes(study, device, {257});
}

TEST_ON_EACH_DEVICE("SAXPY and the dot product match long double at any length") {
  for (const Study& study : {vectors::saxpy_study(), vectors::dot_study()}) {
    check_passes(study, device, {1, 2, 3, 5, 1024, 16385, 1'200'003});
  }
}

}  // namespace
}  // namespace orrery::lab
