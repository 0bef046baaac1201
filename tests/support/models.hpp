#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "bondsim/model.hpp"
#include "bondsim/simulation.hpp"

// Small models as text, and what tests ask of them.
namespace bondsim::test {

inline const std::string unit_effort = "u: {type: Se, effort: 1}";
inline const std::string unit_mass = "m: {type: I, mass: 1}";
inline const std::string moving_mass = "m: {type: I, mass: 1, initial: {f: 1}}";
inline const std::string unit_capacitor = "c: {type: C, capacitance: 1}";
inline const std::string unit_resistor = "r: {type: R, resistance: 1}";

/// The elements, one a line from line 3 on, around the 1-junction `j`. Only the bonds of sources point to it.
std::string series(const std::vector<std::string>& elements);
/// The same around the 0-junction `j`.
std::string parallel(const std::vector<std::string>& elements);

System compiled(const std::string& yaml);
Report checked(const std::string& yaml, double stop);
double final_value(const System& system, const std::string& variable, const Options& options);

/// The findings of the Error that `action` throws; none if it returns.
std::vector<Finding> errors_of(const std::function<void()>& action);
std::string described(const std::vector<Finding>& findings);
/// Each finding as "severity code", such as "error hidden-source".
std::vector<std::string> codes_of(const std::vector<Finding>& findings);
/// These throw if there is none.
Finding finding_with(Code code, const std::vector<Finding>& findings);
ElementLedger ledger_of(const std::string& element, const Report& report);

/// A sound model, and the closed form of one of its variables.
struct Solution {
  std::string name;
  std::string yaml;
  std::string variable;
  double (*exact)(double t);
  double stop = 1;
  std::optional<double> rtol{};

  friend void PrintTo(const Solution& solution, std::ostream* stream) { *stream << solution.name; }
};

/// The variable stays within 1e-5 of its largest exact value, and the audit passes.
void expect_solved(const Solution& solution, Method method = Method::automatic);

}  // namespace bondsim::test
