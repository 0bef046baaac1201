#include "tests/support/models.hpp"

#include <algorithm>
#include <cmath>

namespace bondsim::test {
namespace {

std::string around(const std::string& junction, const std::vector<std::string>& elements) {
  std::string text = "elements:\n  j: " + junction + "\n";
  std::string bonds = "bonds:\n";
  for (const std::string& element : elements) {
    const std::string name = element.substr(0, element.find(':'));
    const bool is_source = testing::Value(element, testing::ContainsRegex("type: M?S[ef]"));
    text += "  " + element + "\n";
    bonds += is_source ? "  - " + name + " -> j\n" : "  - j -> " + name + "\n";
  }
  return text + bonds;
}

}  // namespace

std::string series(const std::vector<std::string>& elements) { return around("1", elements); }
std::string parallel(const std::vector<std::string>& elements) { return around("0", elements); }

System compiled(const std::string& yaml) { return compile(parse_model(yaml)); }
Report checked(const std::string& yaml, double stop) { return check(compiled(yaml), {.stop = stop}); }

double final_value(const System& system, const std::string& variable, const Options& options) {
  double last = std::nan("");
  const auto keep = [&](double /*time*/, std::span<const double> values) { last = values[0]; };
  simulate(system, {{variable, system.variable(variable)}}, keep, options);
  return last;
}

std::vector<Finding> errors_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.findings();
  }
  return {};
}

std::string described(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) text += describe(finding) + "\n";
  return text;
}

std::vector<std::string> codes_of(const std::vector<Finding>& findings) {
  std::vector<std::string> codes;
  codes.reserve(findings.size());
  for (const Finding& finding : findings) {
    codes.push_back(std::string(to_string(finding.severity)) + " " + std::string(to_string(finding.code)));
  }
  return codes;
}

Finding finding_with(Code code, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (finding.code == code) return finding;
  }
  throw std::out_of_range("no " + std::string(to_string(code)) + " among the findings:\n" + described(findings));
}

ElementLedger ledger_of(const std::string& element, const Report& report) {
  for (const ElementLedger& entry : report.elements) {
    if (entry.name == element) return entry;
  }
  throw std::out_of_range("the ledger has no " + element);
}

void expect_solved(const Solution& solution, Method method) {
  constexpr std::size_t points = 38;  // 37 intervals keep the rows off jumps at round times.
  SCOPED_TRACE(solution.yaml);
  const System system = compiled(solution.yaml);
  const Options options{.stop = solution.stop, .points = points, .rtol = solution.rtol, .method = method};

  std::vector<double> actual;
  std::vector<double> expected;
  double scale = 0;
  const auto keep = [&](double time, std::span<const double> values) {
    actual.push_back(values[0]);
    expected.push_back(solution.exact(time));
    scale = std::max(scale, std::abs(expected.back()));
  };
  simulate(system, {{solution.variable, system.variable(solution.variable)}}, keep, options);
  EXPECT_EQ(actual.size(), points);
  EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-5 * scale), expected));

  const Report report = check(system, options);
  EXPECT_TRUE(report.verdict == Verdict::pass) << described(report.findings);
}

}  // namespace bondsim::test
