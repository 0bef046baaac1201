#include "tests/oracle/matrix.hpp"

#include <algorithm>

namespace bondsim::oracle {
namespace {

/// exp(A t) = I + A t (I + A t / 2 (I + …)). For ‖A t‖ < 1/256, the rest after 11 terms is below 10^-37.
Matrix taylor_exponential(const Matrix& a, Wide time) {
  Matrix sum(a.size(), Vector(a.size()));
  for (int term = 12; term > 0; --term) {
    sum = a * sum;
    const Wide factor = time / term;
    for (std::size_t i = 0; i < sum.size(); ++i) {
      for (Wide& entry : sum[i]) entry *= factor;
      sum[i][i] += 1;
    }
  }
  return sum;
}

}  // namespace

Wide dot(const Vector& a, const Vector& b) {
  Wide sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

Vector operator*(const Matrix& a, const Vector& x) {
  Vector product;
  for (const Vector& row : a) product.push_back(dot(row, x));
  return product;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.size(), Vector(a.size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < a.size(); ++k) {
      if (a[i][k] == 0) continue;
      for (std::size_t j = 0; j < a.size(); ++j) product[i][j] += a[i][k] * b[k][j];
    }
  }
  return product;
}

double norm(const Matrix& a) {
  Wide largest = 0;
  for (const Vector& row : a) {
    Wide sum = 0;
    for (const Wide entry : row) sum += magnitude(entry);
    largest = std::max(largest, sum);
  }
  return static_cast<double>(largest);
}

std::vector<Matrix> doubling_exponentials(const Matrix& a, Wide span) {
  const Wide fastest_rate = norm(a);
  std::size_t doublings = 0;
  for (; fastest_rate * span * 256 >= 1; span /= 2) ++doublings;

  std::vector<Matrix> exponentials{taylor_exponential(a, span)};
  while (exponentials.size() <= doublings) exponentials.push_back(exponentials.back() * exponentials.back());
  return exponentials;
}

}  // namespace bondsim::oracle
