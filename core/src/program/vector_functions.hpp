#pragma once

#include "core/src/expression/operations.hpp"

namespace bondsim::core {

/// The quickest kernel for an operation. For exp, sin and the like that is SLEEF's, if the build has it and the
/// processor has AVX2 and FMA. Those are within one unit in the last place, and give the same bits wherever a value
/// stands in an array, and with AVX-512 too.
ArrayKernel quickest_kernel(Op op);

}  // namespace bondsim::core
