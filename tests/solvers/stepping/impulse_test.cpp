#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

std::string integral_of(const std::string& rate) { return "signals: {x: {rate: '" + rate + "'}}\n"; }

/// At t = 0.5, the source gives 6 C at 3 V.
const std::string keyed =
    series({"u: {type: Se, effort: 3}", "key: {type: switch, closed: t > 0.5}", "c: {type: C, capacitance: 2}"});
const std::string stepped = parallel({"u: {type: Se, effort: 1 - 3 * step(t - 0.5)}", unit_capacitor});
const std::string rectified = series({"u: {type: Se, effort: 3}", "d: diode", "c: {type: C, capacitance: 2}"});
const std::string across_a_source = parallel({"u: {type: Se, effort: 3}", "c: {type: C, capacitance: 2}"});
const std::string from_given = "simulation: {from: given}";

constexpr double once_keyed(double t, double gain) { return t < 0.5 ? 0 : gain; }

const std::vector<Solution> impulses{
    {"Charge", keyed + integral_of("u.f"), "x", [](double t) { return once_keyed(t, 6); }},
    {"Affine", keyed + integral_of("2 * c.f + 1"), "x", [](double t) { return t + once_keyed(t, 12); }},
    {"Filtered", keyed + integral_of("c.f - x"), "x", [](double t) { return once_keyed(t, 6 * std::exp(0.5 - t)); }},
    {"Modulated", keyed + integral_of("t * c.f"), "x", [](double t) { return once_keyed(t, 3); }},
    {"Bounded", keyed + integral_of("1 + tanh(c.f) + sqrt(abs(c.f))"), "x", [](double t) { return t; }},
    {"SourcePower", keyed + integral_of("u.power"), "x", [](double t) { return once_keyed(t, 18); }},
    {"StoragePower", keyed + integral_of("c.power"), "x", [](double t) { return once_keyed(t, 9); }},
    {"Throughput", stepped + integral_of("abs(u.f)"), "x", [](double t) { return once_keyed(t, 3); }},
    {"OneWay", stepped + integral_of("(u.f < 0) * u.f"), "x", [](double t) { return once_keyed(t, -3); }},
    {"PowerOfASteppedSource", stepped + integral_of("u.power"), "x", [](double t) { return once_keyed(t, 6); }},
    {"SharedEnergy",
     series({"a: {type: C, capacitance: 1, initial: {e: 4}}", "b: {type: C, capacitance: 3}",
             "key: {type: switch, closed: t > 0.5}"}) +
         integral_of("a.power + b.power"),
     "x", [](double t) { return once_keyed(t, -6); }},
    {"Force", series({"u: {type: Sf, flow: 2 * step(t - 0.5)}", "m: {type: I, mass: 4}"}) + integral_of("u.e"), "x",
     [](double t) { return once_keyed(t, 8); }},
    {"DiodeAtTheStart", rectified + integral_of("u.f"), "x", [](double) { return 6.0; }},
    {"StartsCharged", across_a_source + integral_of("u.f + 1"), "x", [](double t) { return t; }},
    {"StartsAsGiven", across_a_source + integral_of("u.f") + from_given, "x", [](double) { return 6.0; }},
    // x = 2 (3 − x)
    {"SourceReadsTheSignal",
     series({"u: {type: Se, effort: 3 - x}", "key: {type: switch, closed: t > 0.5}", "c: {type: C, capacitance: 2}"}) +
         integral_of("u.f"),
     "x", [](double t) { return once_keyed(t, 2); }},
    {"SquareWithNoJump", series({"u: {type: Se, effort: sin(t)}", "d: diode", unit_capacitor}) + integral_of("c.f^2"),
     "x", [](double t) { return std::cos(std::min(t, 2.0)) > 0 ? t / 2 + std::sin(2 * t) / 4 : std::atan(1.0); }, 5},
};

class Impulse : public testing::TestWithParam<Solution> {};

TEST_P(Impulse, ReachesTheSignal) {
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    SCOPED_TRACE(to_string(method));
    EXPECT_NO_THROW(expect_solved(GetParam(), method));
  }
}

INSTANTIATE_TEST_SUITE_P(Signals, Impulse, testing::ValuesIn(impulses), testing::PrintToStringParamName());

TEST(ImpulseWithNoMeaning, EndsTheRun) {
  const std::string mirror = R"(
elements:
  u: {type: Se, effort: step(t - 0.5)}
  c: {type: C, capacitance: 1}
  copy: {type: Sf, flow: c.f}
  x: {type: C, capacitance: 1}
bonds: [u -> c, copy -> x]
)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {keyed + integral_of("c.f^2"), "no finite integral"},
      {keyed + integral_of("exp(c.f)"), "no finite integral"},
      {keyed + integral_of("abs(c.f)^1.01"), "no finite integral"},
      {rectified + integral_of("c.f^2"), "no finite integral"},
      {across_a_source + integral_of("c.f^2") + from_given, "no finite integral"},
      {keyed + integral_of("c.e * u.f"), "jumps at the same time"},
      {keyed + integral_of("(1 + 1e-4 * c.e) * u.f"), "jumps at the same time"},
      {keyed + integral_of("key.power"), "jumps at the same time"},
      {mirror, "controlled source"}};
  for (const auto& [yaml, reason] : cases) {
    const std::vector<Finding> findings = errors_of([&text = yaml] { checked(text, 1); });
    ASSERT_EQ(findings.size(), 1U) << yaml;
    EXPECT_THAT(findings[0].elements, testing::ElementsAre("x", "c"));
    EXPECT_THAT(findings[0].message, testing::HasSubstr(reason));
  }
}

}  // namespace
}  // namespace bondsim::test
