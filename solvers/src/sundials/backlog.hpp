#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace bondsim::solvers {

/// The sums that a vector and its clones still owe. A step of order 8 asks for some 60 in a row, on the same few
/// vectors; done together, a block at a time, they read each from memory once, and many never leave the registers.
class Backlog {
 public:
  /// z = a x + b y, or a x where y is null. z may be x or y.
  struct Sum {
    double a;
    const double* x;
    double b;
    const double* y;
    double* z;
  };

  explicit Backlog(std::size_t length);

  void add(const Sum& sum) {
    if (length_ > tiny) return put_off(sum);
    for (std::size_t i = 0; i < length_; ++i)
      sum.z[i] = sum.y == nullptr ? sum.a * sum.x[i] : sum.a * sum.x[i] + sum.b * sum.y[i];
  }

  void settle() {
    if (!sums_.empty()) run_all();
  }

  std::size_t next_offset() { return offset_ += 13 * 64; }

 private:
  static constexpr std::size_t tiny = 8;

  /// Sums in a row that one kernel does together.
  struct Job {
    void (*kernel)(std::span<const Sum> sums, std::size_t first, std::size_t count);
    std::span<const Sum> sums;
  };

  static Job next_job(std::span<const Sum> sums);
  void put_off(const Sum& sum);
  void run_all();

  std::size_t length_;
  std::vector<Sum> sums_;
  std::vector<Job> jobs_;
  std::size_t offset_ = 0;
};

}  // namespace bondsim::solvers
