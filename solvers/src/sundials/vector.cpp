#include "solvers/src/sundials/vector.hpp"

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <vector>

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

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

/// The sums that a vector and its clones still owe. A step of order 8 asks for some 60 in a row, on the same few
/// vectors; done together, a block at a time, they read each from memory once.
class Backlog {
 public:
  /// z = a x + b y, or a x where y is null.
  struct Sum {
    double a;
    const double* x;
    double b;
    const double* y;
    double* z;
  };

  explicit Backlog(std::size_t length) : length_(length) {}

  void add(const Sum& sum) {
    if (length_ <= block) return run(sum, 0, length_);
    if (count_ == sums_.size()) settle();
    sums_.at(count_++) = sum;
  }

  std::size_t next_offset() { return offset_ += 13 * 64; }

  void settle() {
    for (std::size_t first = 0; first < length_ && count_ > 0; first += block) {
      for (const Sum& sum : std::span(sums_).first(count_)) run(sum, first, std::min(block, length_ - first));
    }
    count_ = 0;
  }

 private:
  static constexpr std::size_t block = 256;

  static void run(const Sum& sum, std::size_t first, std::size_t count) {
    if (sum.y == nullptr) return scale(sum.a, sum.x + first, sum.z + first, count);
    linear_sum(sum.a, sum.x + first, sum.b, sum.y + first, sum.z + first, count);
  }

  std::size_t length_;
  std::array<Sum, 128> sums_{};
  std::size_t count_ = 0;
  std::size_t offset_ = 0;
};

/// A vector with its operations and its storage.
struct Storage {
  std::remove_pointer_t<N_Vector> handle{};
  std::remove_pointer_t<N_Vector_Ops> operations{};
  std::vector<double> memory;
  std::span<double> values;
  std::shared_ptr<Backlog> backlog;
};

Storage& storage(N_Vector vector) { return *static_cast<Storage*>(vector->content); }
std::size_t length(N_Vector vector) { return storage(vector).values.size(); }

Eigen::Map<Eigen::ArrayXd> values(N_Vector vector) {
  storage(vector).backlog->settle();
  return {storage(vector).values.data(), std::ssize(storage(vector).values)};
}

double* data(N_Vector vector) { return values(vector).data(); }

void add_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
  storage(z).backlog->add(
      {a, storage(x).values.data(), b, y == nullptr ? nullptr : storage(y).values.data(), storage(z).values.data()});
}

int linear_combination(int count, double* factors, N_Vector* x, N_Vector z) {
  add_sum(factors[0], x[0], count > 1 ? factors[1] : 0, count > 1 ? x[1] : nullptr, z);
  for (int k = 2; k < count; ++k) add_sum(1, z, factors[k], x[k], z);
  return 0;
}

int scale_add_multi(int count, double* factors, N_Vector x, N_Vector* y, N_Vector* z) {
  for (int k = 0; k < count; ++k) add_sum(factors[k], x, 1, y[k], z[k]);
  return 0;
}

N_Vector clone(N_Vector original);

void set_operations(std::remove_pointer_t<N_Vector_Ops>& ops) {
  ops.nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_CUSTOM; };
  ops.nvclone = clone;
  ops.nvdestroy = [](N_Vector x) {
    storage(x).backlog->settle();
    std::unique_ptr<Storage>(&storage(x)).reset();
  };
  ops.nvgetarraypointer = data;
  ops.nvgetlength = [](N_Vector x) { return static_cast<sunindextype>(length(x)); };
  ops.nvlinearsum = add_sum;
  ops.nvscale = [](double factor, N_Vector x, N_Vector z) { add_sum(factor, x, 0, nullptr, z); };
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

N_Vector create(std::size_t size, SUNContext context, std::shared_ptr<Backlog> backlog) {
  auto made = std::make_unique<Storage>();
  // Long vectors start on a cache line, each at another place in its page, or they would evict each other.
  constexpr std::size_t page = 4096;
  made->memory.resize(size + (size > page ? 2 * page / sizeof(double) : 0));
  void* start = made->memory.data();
  std::size_t room = made->memory.size() * sizeof(double);
  if (size > page) start = static_cast<std::byte*>(std::align(page, page, start, room)) + backlog->next_offset() % page;
  made->values = {static_cast<double*>(start), size};
  made->backlog = std::move(backlog);
  set_operations(made->operations);
  made->handle.content = made.get();
  made->handle.ops = &made->operations;
  made->handle.sunctx = context;
  return &made.release()->handle;
}

/// Null if there is no memory: an exception must not pass through SUNDIALS.
N_Vector clone(N_Vector original) {
  try {
    return create(length(original), original->sunctx, storage(original).backlog);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace

Vector make_vector(std::size_t size, SUNContext context) {
  return Vector(create(size, context, std::make_shared<Backlog>(size)));
}

Vector make_vector_like(N_Vector original) {
  return Vector(create(length(original), original->sunctx, storage(original).backlog));
}

std::span<double> entries(N_Vector vector) { return {data(vector), length(vector)}; }

}  // namespace bondsim::solvers
