#include "labs/sparse/matrix_market.hpp"

#include "tests/labs/support.hpp"

namespace orrery::lab::sparse {
namespace {

Matrix parsed(const std::string& kind, const std::string& body) {
  return parse_matrix_market("a.mtx", "%%MatrixMarket matrix " + kind + "\n" + body);
}

TEST_CASE("every way to write one matrix gives that matrix") {
  const Matrix wanted{2, 2, {0, 2, 4}, {0, 1, 0, 1}, {4, -1, -1, 5}};
  CHECK(parsed("coordinate real general", "2 2 4\n2 2 5\n1 2 -1\n2 1 -1\n1 1 4\n") == wanted);
  CHECK(parsed("coordinate integer symmetric", "2 2 3\n1 1 4\n2 1 -1\n2 2 5") == wanted);
  CHECK(parsed("coordinate real symmetric", "2 2 3\n1 1 4\n1 2 -1\n2 2 5") == wanted);
  CHECK(parsed("coordinate real symmetric", "2 2 4\n1 1 3\n2 1 -1\n2 2 5\n1 1 1") == wanted);
  CHECK(parsed("array real\u00A0general", "2\u00A0 2\n4\n-1\n-1\n5\n") == wanted);
  CHECK(parsed("array real symmetric", "2 2\n0.4D+01\n-1.\n+5e0\n") == wanted);
  CHECK(
      parse_matrix_market("a.mtx",
                          "\xEF\xBB\xBF%%MATRIXMARKET Matrix Coordinate Real Symmetric \r\n% a\r\n"
                          "\r\n  2\t2  3\r\n1 1 4\r% b\r2 1 -1 \r\n2 2 5\r\n\r\n") == wanted);
}

TEST_CASE("patterns and skew symmetry and the order of an array") {
  CHECK(parsed("coordinate pattern general", "3 2 1\n2 1\n") ==
        Matrix{3, 2, {0, 0, 1, 1}, {0}, {1}});
  const Matrix skew{2, 2, {0, 1, 2}, {1, 0}, {-3, 3}};
  CHECK(parsed("coordinate real skew-symmetric", "2 2 1\n2 1 3\n") == skew);
  CHECK(parsed("array real skew-symmetric", "2 2\n3\n") == skew);
  CHECK(parsed("array real general", "2 2\n0\n3\n-3\n0\n") == skew);
  CHECK(!skew.is_symmetric());
}

TEST_CASE("a bad Matrix Market file is refused with its line and the cause") {
  const std::string general = "%%MatrixMarket matrix coordinate real general\n";
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "a.mtx is empty"},
      {std::string("\x1f\x8b\x08\0", 4), "unpack it"},
      {"2 2 1\n1 1 1\n", "line 1: a Matrix Market file begins with"},
      {"%%MatrixMarket matrix coordinate complex general\n", "line 1: the field is 'complex'"},
      {"%%MatrixMarket matrix coordinate real\n", "line 1: expected a line like"},
      {"%%MatrixMarket matrix array pattern general\n", "an array cannot be a pattern"},
      {general + "% nothing\n", "ends before the matrix's size"},
      {general + "2 2\n", "line 2: expected the numbers of rows, columns and entries"},
      {general + "-2 2 1\n", "the number of rows must be from 1"},
      {general + "2 2 1e12\n", "the number of entries must be from 1"},
      {general + "2 2 2\n1 1 1\n", "ends after 1 of its 2 entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", "line 4: '2 2 1' follows the last of the 1 entries"},
      {general + "2 2 1\n0 1 1\n", "line 3: the row must be from 1 to 2, not 0"},
      {general + "2 2 1\n1 3 1\n", "the column must be from 1 to 2, not 3"},
      {general + "2 2 1\n1.5 1 1\n", "the row must be a whole number"},
      {general + "2 2 1\n1 1\n", "expected a row, a column and a value, but found '1 1'"},
      {general + "2 2 1\n1 1 nan\n", "the value must be a finite number"},
      {general + "2 2 1\n1 1 1,5\n", "not '1,5'"},
      {symmetric + "2 3 1\n", "must be square"},
      {symmetric + "2 2 2\n1 2 1\n2 1 1\n", "line 4: a symmetric file lists one triangle"},
      {"%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 1\n",
       "only zeros on its"}};
  for (const auto& each : cases) {
    const std::string message =
        testing::error_of([&] { parse_matrix_market("a.mtx", each.first); });
    CHECK_MESSAGE(testing::mentions(message, each.second), message);
  }
}

}  // namespace
}  // namespace orrery::lab::sparse
