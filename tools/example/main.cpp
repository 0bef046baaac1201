#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "studies.hpp"

namespace {

bool holds(const char* name, const example::Outcome& outcome) {
  const bool agrees = std::abs(outcome.computed - outcome.exact) <= 1e-5 * std::abs(outcome.exact);
  std::printf("%-15s computed %.8f, exact %.8f, audit %s\n", name, outcome.computed, outcome.exact,
              outcome.passed_audit ? "passed" : "failed");
  return agrees && outcome.passed_audit;
}

}  // namespace

int main() {
  try {
    const bool controller = holds("controller", example::control_speed());
    const bool law = holds("own law", example::swing_with_own_law());
    const bool integrator = holds("own integrator", example::decay_with_own_integrator());
    return controller && law && integrator ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
