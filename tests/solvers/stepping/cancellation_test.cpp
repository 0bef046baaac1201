// Laws that are a difference of nearly equal terms at rest, so that rounding makes stairs of them there.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

struct CancellingLaw {
  std::string text;  ///< In x.
  double (*value)(double);
};

const std::vector<CancellingLaw> cancelling_laws{
    {"log(x + sqrt(x^2 + 1))", [](double x) { return std::asinh(x); }},
    {"9 * log(1 + x / 9)", [](double x) { return 9 * std::log1p(x / 9); }},
    {"10 * (sqrt(1 + x / 5) - 1)", [](double x) { return 10 * std::expm1(std::log1p(x / 5) / 2); }},
    {"5 * ((1 - x / 9)^(-1.4) - 1)", [](double x) { return 5 * std::expm1(-1.4 * std::log1p(-x / 9)); }},
    {"1 / (1 - x / 10) - 1", [](double x) { return x / (10 - x); }},
};

/// The source fills the elements from rest, with 2 (1 − cos t) in all.
std::string filled(const CancellingLaw& law, const std::string& elements, const std::string& bonds) {
  return "functions:\n  law(x): " + law.text + "\nelements:\n  feed: {type: Sf, flow: 2 * sin(t)}\n" + elements +
         "bonds:\n  - " + bonds + "\n";
}

void expect_to_end_at(const std::string& model, const std::string& variable, double expected) {
  const System system = compiled(model);
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    EXPECT_NEAR(final_value(system, variable, {.stop = 2, .method = method}), expected, 1e-5)
        << to_string(method) << '\n'
        << model;
  }
  const Report report = checked(model, 2);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings) << model;
}

TEST(CancellingLaw, IsSharedByThreeStoragesFromRest) {
  for (const CancellingLaw& law : cancelling_laws) {
    const std::string elements = R"(  node: 0
  a: {type: C, effort: law(q)}
  b: {type: C, effort: law(q / 2)}
  c: {type: C, effort: law(q / 4)}
)";
    expect_to_end_at(filled(law, elements, "feed -> node -> a, b, c"), "node.e", law.value(2 * (1 - std::cos(2)) / 7));
  }
}

TEST(CancellingLaw, IsInvertedBesideALinearStorageFromRest) {
  for (const CancellingLaw& law : cancelling_laws) {
    // This capacitance leaves 1 for the other.
    const double capacitance = (2 * (1 - std::cos(2)) - 1) / law.value(1);
    const std::string elements =
        "  node: 0\n  a: {type: C, effort: law(q)}\n  b: {type: C, capacitance: " + std::to_string(capacitance) + "}\n";
    expect_to_end_at(filled(law, elements, "feed -> node -> a, b"), "a.q", 1);
  }
}

TEST(CancellingLaw, SharesAFlowBetweenResistors) {
  for (const CancellingLaw& law : cancelling_laws) {
    const std::string elements = R"(  line: 1
  tank: {type: C, effort: law(q)}
  node: 0
  a: {type: R, effort: law(f)}
  b: {type: R, effort: law(f / 2)}
  c: {type: R, effort: law(f / 4)}
)";
    expect_to_end_at(filled(law, elements, "feed -> line -> tank, node\n  - node -> a, b, c"), "node.e",
                     law.value(2 * std::sin(2) / 7));
  }
}

TEST(CancellingLaw, GivesNoRootWhereALimiterIsOverloaded) {
  for (const std::string law : {"0.5 * (abs(e + 1) - abs(e - 1))", "0.5 * (e + 1 - sqrt((e - 1)^2 + 1e-4))",
                                "tanh(e) + 0.1 * sin(e)", "e + 1 - sqrt(e^2 + 1)"}) {
    for (const std::string flow : {"2 * t", "2 * step(t - 0.5)", "0.5 + 7 * step(t - 0.5)"}) {
      const System system =
          compiled(parallel({"s: {type: Sf, flow: " + flow + "}", "r: {type: R, flow: " + law + "}"}));
      EXPECT_THAT(codes_of(errors_of([&] { final_value(system, "r.e", {.stop = 1}); })),
                  testing::ElementsAre("error solver-failure"))
          << law << " at " << flow;
    }
  }
}

/// A litre of air at 1 bar, behind a piston of 0.01 m² and 10 kg.
std::string air_spring(const std::string& force, const std::string& law) {
  return series({"s: {type: Se, effort: " + force + "}", "air: {type: C, " + law + "}", "m: {type: I, mass: 10}",
                 "d: {type: R, damping: 50}"});
}

TEST(CancellingLaw, RestsUnderASmallLoad) {
  for (const double force : {1.0, 0.1, 1e-4}) {
    const System system = compiled(air_spring(std::to_string(force), "effort: 1000 * ((1 - 10 * q)^(-1.4) - 1)") +
                                   "simulation: {from: steady}\n");
    const double expected = -std::expm1(-std::log1p(force / 1000) / 1.4) / 10;
    EXPECT_NEAR(final_value(system, "air.q", {.stop = 1}), expected, 1e-6 * expected);
    const Report report = check(system, {.stop = 1});
    // Without a range, the law is not proved, and rest shows nothing of it.
    EXPECT_THAT(codes_of(report.findings), testing::ElementsAre("error idle")) << described(report.findings);
    EXPECT_LT(report.solver.steps, 10'000);
  }
}

/// Three gas cushions, fed through a resistance that is far above those between them, fill nearly as one capacitance.
TEST(CancellingLaw, StartsFromRestAtALateStep) {
  const System system = compiled(R"(
elements:
  supply: {type: Se, effort: 1550 * step(t - 1)}
  a: {type: C, effort: 1e5 * ((1 - q / 0.0178)^(-1.4) - 1)}
  b: {type: C, effort: 1e5 * log(1 + q / 0.271)}
  c: {type: C, effort: 1e5 * ((1 - q / 0.0678)^(-1.4) - 1)}
  feed_r: {type: R, resistance: 5.38e7}
  ab_r: {type: R, resistance: 3700}
  ac_r: {type: R, resistance: 2100}
  ac_i: {type: I, inertance: 35}
  bc_r: {type: R, resistance: 3060}
  bc_i: {type: I, inertance: 2970}
  at_a: 0
  at_b: 0
  at_c: 0
  feed: 1
  ab: 1
  ac: 1
  bc: 1
bonds:
  - supply -> feed -> feed_r, at_a
  - at_a -> a, ab, ac
  - ab -> ab_r, at_b
  - ac -> ac_r, ac_i, at_c
  - at_b -> b, bc
  - bc -> bc_r, bc_i, at_c
  - at_c -> c
signals: {volume: a.q + b.q + c.q}
)");
  const double capacitance = (0.0178 / 1.4 + 0.271 + 0.0678 / 1.4) / 1e5;
  const double volume = -1550 * capacitance * std::expm1(-1 / (5.38e7 * capacitance));
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau})
    EXPECT_NEAR(final_value(system, "volume", {.stop = 2, .method = method}), volume, 1e-4 * volume);
}

TEST(CancellingLaw, WhoseRoundingHidesAFaultIsNotPassedInSilence) {
  const auto with_jump = [](const std::string& height) {
    return codes_of(checked(series({moving_mass, "k: {type: C, effort: 1e11 * ((1 + q / 1e11)^1.4 - 1)}",
                                    "c: {type: C, energy: q^2 / 2 + " + height + " * step(q - 0.05)}"}),
                            1)
                        .findings);
  };
  EXPECT_THAT(with_jump("1e-4"), testing::IsSupersetOf({"error hidden-source", "warning weak-audit"}));
  EXPECT_THAT(with_jump("1e-2"), testing::Contains(testing::StartsWith("error")));
}

TEST(CancellingLaw, IsNoHiddenSourceAsAnEnergy) {
  const Report report =
      checked(air_spring("0.1 * sin(20 * t)", "energy: 250 * ((1 - 10 * q)^(-0.4) - 1) - 1000 * q"), 1);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

}  // namespace
}  // namespace bondsim::test
