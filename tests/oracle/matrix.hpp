#pragma once

#include <cstddef>
#include <vector>

#include "tests/oracle/number.hpp"

namespace bondsim::oracle {

using Vector = std::vector<Wide>;
/// A square matrix, by rows.
using Matrix = std::vector<Vector>;

Wide dot(const Vector& a, const Vector& b);
Vector operator*(const Matrix& a, const Vector& x);
Matrix operator*(const Matrix& a, const Matrix& b);
/// The largest sum of magnitudes in a row.
double norm(const Matrix& a);

/// exp(A t) for t = …, span / 4, span / 2, span. The first t is so short that ‖A t‖ < 1/256.
std::vector<Matrix> doubling_exponentials(const Matrix& a, Wide span);

}  // namespace bondsim::oracle
