#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace bondsim {

/// A smooth C++ function that laws may call. Threads that share a System call it at the same time.
/// Return NaN outside its domain; an exception that it throws ends the run and reaches the caller unchanged.
struct UserFunction {
  using Arguments = std::span<const double>;

  /// The number of arguments.
  std::size_t arity = 1;
  /// The function itself.
  std::function<double(Arguments x)> value{};
  /// ∂value/∂x[i].
  std::function<double(Arguments x, std::size_t i)> derivative{};
  /// ∂²value/∂x[i]∂x[j]. Needed in a stored energy, and wherever a law is differentiated twice.
  std::function<double(Arguments x, std::size_t i, std::size_t j)> second_derivative{};
};

}  // namespace bondsim
