#pragma once

#include <optional>
#include <string_view>

#include "core/src/system/context.hpp"
#include "solvers/src/policies/stiffness_detection.hpp"

// Which method `auto` starts with, and which takes over from which.
namespace bondsim::solvers {

struct MethodChange {
  Method method;
  std::string_view why;  ///< For the log.
};

/// It needs no Jacobian, and stability limits its steps.
inline bool is_explicit(Method method) { return method == Method::dop853 || method == Method::adams; }

/// It looks at the laws several times within a step, and has evaluated them at its end.
inline bool has_stages(Method method) { return method == Method::dop853 || method == Method::radau; }

/// Whether a stiff mode is small enough for Radau's method to be faster than BDF and IDA. Handover says when they take
/// over all the same.
bool suits_radau(const core::CompiledMode& mode, bool needs_multistep);

Method first_method(const core::Context& context, bool needs_multistep);

/// After a window of steps of an explicit method.
std::optional<MethodChange> change_after_window(Method method, const StepWindow& window, const Motion& motion);

/// After a step that has failed. None if the method is to try again.
std::optional<MethodChange> change_after_failure(Method method);

/// After an implicit law has had no solution.
MethodChange change_after_domain_error(Method method);

}  // namespace bondsim::solvers
