#include "solvers/src/sundials/vector.hpp"

#include <Eigen/Core>
#include <array>
#include <cmath>

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

/// A vector with its operations and its storage in one allocation.
struct Storage {
  std::remove_pointer_t<N_Vector> handle{};
  std::remove_pointer_t<N_Vector_Ops> operations{};
  Eigen::ArrayXd values;
};

Eigen::ArrayXd& values(N_Vector vector) { return static_cast<Storage*>(vector->content)->values; }
double* data(N_Vector vector) { return values(vector).data(); }
std::size_t length(N_Vector vector) { return static_cast<std::size_t>(values(vector).size()); }

// The operations of every step are plain loops, so that they can be compiled for each vector width.
// SUNDIALS lets a result be one of the operands.

BONDSIM_VECTORISED void linear_sum(double a, const double* x, double b, const double* y, double* z, std::size_t count) {
#pragma GCC ivdep
  for (std::size_t i = 0; i < count; ++i) z[i] = a * x[i] + b * y[i];
}

BONDSIM_VECTORISED void scale(double factor, const double* x, double* z, std::size_t count) {
#pragma GCC ivdep
  for (std::size_t i = 0; i < count; ++i) z[i] = factor * x[i];
}

BONDSIM_VECTORISED double weighted_squares(const double* x, const double* weights, std::size_t count) {
  constexpr std::size_t lanes = 16;
  std::array<double, lanes> sums{};
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (std::size_t k = 0; k < lanes; ++k) sums[k] += (x[i + k] * weights[i + k]) * (x[i + k] * weights[i + k]);
  }
  double sum = 0;
  for (; i < count; ++i) sum += (x[i] * weights[i]) * (x[i] * weights[i]);
  for (std::size_t k = 0; k < lanes && count >= lanes; ++k) sum += sums[k];
  return sum;
}

/// Fused operations go through their operands a block at a time, which keeps the shared one in the first cache.
template <typename Work>
int in_blocks(std::size_t count, const Work& work) {
  constexpr std::size_t block = 512;
  for (std::size_t first = 0; first < count; first += block) work(first, std::min(block, count - first));
  return 0;
}

int linear_combination(int count, double* factors, N_Vector* x, N_Vector z) {
  return in_blocks(length(z), [&](std::size_t first, std::size_t size) {
    double* out = data(z) + first;
    if (count == 1) return scale(factors[0], data(x[0]) + first, out, size);
    linear_sum(factors[0], data(x[0]) + first, factors[1], data(x[1]) + first, out, size);
    for (int k = 2; k < count; ++k) linear_sum(1, out, factors[k], data(x[k]) + first, out, size);
  });
}

int scale_add_multi(int count, double* factors, N_Vector x, N_Vector* y, N_Vector* z) {
  return in_blocks(length(x), [&](std::size_t first, std::size_t size) {
    for (int k = 0; k < count; ++k)
      linear_sum(factors[k], data(x) + first, 1, data(y[k]) + first, data(z[k]) + first, size);
  });
}

N_Vector create(std::size_t size, SUNContext context);

void set_operations(std::remove_pointer_t<N_Vector_Ops>& ops) {
  ops.nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_CUSTOM; };
  ops.nvclone = [](N_Vector x) { return create(length(x), x->sunctx); };
  ops.nvdestroy = [](N_Vector x) { std::unique_ptr<Storage>(static_cast<Storage*>(x->content)).reset(); };
  ops.nvgetarraypointer = data;
  ops.nvgetlength = [](N_Vector x) { return static_cast<sunindextype>(length(x)); };
  ops.nvlinearsum = [](double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    linear_sum(a, data(x), b, data(y), data(z), length(z));
  };
  ops.nvscale = [](double factor, N_Vector x, N_Vector z) { scale(factor, data(x), data(z), length(z)); };
  ops.nvwrmsnorm = [](N_Vector x, N_Vector weights) {
    return std::sqrt(weighted_squares(data(x), data(weights), length(x)) / static_cast<double>(length(x)));
  };
  ops.nvlinearcombination = linear_combination;
  ops.nvscaleaddmulti = scale_add_multi;

  ops.nvconst = [](double value, N_Vector z) { values(z).setConstant(value); };
  ops.nvprod = [](N_Vector x, N_Vector y, N_Vector z) { values(z) = values(x) * values(y); };
  ops.nvdiv = [](N_Vector x, N_Vector y, N_Vector z) { values(z) = values(x) / values(y); };
  ops.nvabs = [](N_Vector x, N_Vector z) { values(z) = values(x).abs(); };
  ops.nvinv = [](N_Vector x, N_Vector z) { values(z) = values(x).inverse(); };
  ops.nvaddconst = [](N_Vector x, double value, N_Vector z) { values(z) = values(x) + value; };
  ops.nvdotprod = [](N_Vector x, N_Vector y) { return (values(x) * values(y)).sum(); };
  ops.nvmaxnorm = [](N_Vector x) { return values(x).abs().maxCoeff(); };
  ops.nvmin = [](N_Vector x) { return values(x).minCoeff(); };
  ops.nvwrmsnormmask = [](N_Vector x, N_Vector weights, N_Vector mask) {
    return std::sqrt((values(mask) > 0).select(values(x) * values(weights), 0).square().mean());
  };
}

/// Null if there is no memory: an exception must not pass through SUNDIALS.
N_Vector create(std::size_t size, SUNContext context) {
  try {
    auto storage = std::make_unique<Storage>();
    storage->values.setZero(static_cast<Eigen::Index>(size));
    set_operations(storage->operations);
    storage->handle.content = storage.get();
    storage->handle.ops = &storage->operations;
    storage->handle.sunctx = context;
    return &storage.release()->handle;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace

Vector make_vector(std::size_t size, SUNContext context) {
  Vector vector(create(size, context));
  if (!vector) throw std::bad_alloc();
  return vector;
}

std::span<double> entries(N_Vector vector) { return {data(vector), length(vector)}; }

}  // namespace bondsim::solvers
