#include "core/src/program/vector_functions.hpp"

#if defined(BONDSIM_HAS_SLEEF) && defined(__x86_64__)

#include <cstring>

#define BONDSIM_AVX2 __attribute__((target("avx2,fma")))
#define BONDSIM_AVX512 __attribute__((target("avx512f")))

using FourDoubles = double __attribute__((vector_size(32)));
using EightDoubles = double __attribute__((vector_size(64)));

// sleef.h declares these only in a file that is compiled for their instruction set as a whole. The "finz" versions are
// the deterministic ones: the others choose their argument reduction by all the lanes together.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define BONDSIM_DECLARE_SLEEF(name)                                    \
  BONDSIM_AVX2 FourDoubles Sleef_finz_##name##d4_u10avx2(FourDoubles); \
  BONDSIM_AVX512 EightDoubles Sleef_finz_##name##d8_u10avx512f(EightDoubles)
extern "C" {
BONDSIM_DECLARE_SLEEF(exp);
BONDSIM_DECLARE_SLEEF(expm1);
BONDSIM_DECLARE_SLEEF(log);
BONDSIM_DECLARE_SLEEF(sin);
BONDSIM_DECLARE_SLEEF(cos);
BONDSIM_DECLARE_SLEEF(tanh);
BONDSIM_AVX2 FourDoubles Sleef_finz_powd4_u10avx2(FourDoubles, FourDoubles);
BONDSIM_AVX512 EightDoubles Sleef_finz_powd8_u10avx512f(EightDoubles, EightDoubles);
}

// A template cannot take its instruction set as a parameter. The last lanes of a short vector are filled with ones.
#define BONDSIM_DEFINE_KERNEL(name, target, Vector)                                                         \
  template <auto Function, bool IsBinary>                                                                   \
  target void name(const double* a, const double* b, const double* /*c*/, double* out, std::size_t count) { \
    constexpr std::size_t lanes = sizeof(Vector) / sizeof(double);                                          \
    Vector x;                                                                                               \
    Vector y;                                                                                               \
    for (std::size_t i = 0; i < count; i += lanes) {                                                        \
      const std::size_t left = count - i;                                                                   \
      if (left >= lanes) {                                                                                  \
        std::memcpy(&x, a + i, sizeof x);                                                                   \
        std::memcpy(&y, b + i, sizeof y);                                                                   \
      } else {                                                                                              \
        x = y = Vector{} + 1;                                                                               \
        std::memcpy(&x, a + i, left * sizeof(double));                                                      \
        std::memcpy(&y, b + i, left * sizeof(double));                                                      \
      }                                                                                                     \
      if constexpr (IsBinary) {                                                                             \
        x = Function(x, y);                                                                                 \
      } else {                                                                                              \
        x = Function(x);                                                                                    \
      }                                                                                                     \
      left >= lanes ? std::memcpy(out + i, &x, sizeof x) : std::memcpy(out + i, &x, left * sizeof(double)); \
    }                                                                                                       \
  }

#define BONDSIM_SLEEF_KERNEL(name, is_binary)                                       \
  (has_avx512 ? ArrayKernel{by_eights<Sleef_finz_##name##d8_u10avx512f, is_binary>} \
              : ArrayKernel{by_fours<Sleef_finz_##name##d4_u10avx2, is_binary>})
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

namespace bondsim::core {
namespace {

BONDSIM_DEFINE_KERNEL(by_fours, BONDSIM_AVX2, FourDoubles)
BONDSIM_DEFINE_KERNEL(by_eights, BONDSIM_AVX512, EightDoubles)

}  // namespace

ArrayKernel quickest_kernel(Op op) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return operation(op).values;
  const bool has_avx512 = __builtin_cpu_supports("avx512f");
  switch (op) {
    case Op::exp:
      return BONDSIM_SLEEF_KERNEL(exp, false);
    case Op::expm1:
      return BONDSIM_SLEEF_KERNEL(expm1, false);
    case Op::log:
      return BONDSIM_SLEEF_KERNEL(log, false);
    case Op::sin:
      return BONDSIM_SLEEF_KERNEL(sin, false);
    case Op::cos:
      return BONDSIM_SLEEF_KERNEL(cos, false);
    case Op::tanh:
      return BONDSIM_SLEEF_KERNEL(tanh, false);
    case Op::power:
      return BONDSIM_SLEEF_KERNEL(pow, true);
    default:
      return operation(op).values;
  }
}

}  // namespace bondsim::core

#else

bondsim::core::ArrayKernel bondsim::core::quickest_kernel(Op op) { return operation(op).values; }

#endif
