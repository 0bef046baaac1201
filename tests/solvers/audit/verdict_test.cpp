// Faults that are small, at rest or between two steps, and sound models that look like them.

#include <cmath>

#include "bondsim/auditor.hpp"
#include "core/src/proof/visit.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not;

/// The elements in series, and apart from them a mass that takes in 1 MW.
std::string beside_a_megawatt(const std::vector<std::string>& elements) {
  std::string yaml = series(elements);
  yaml.insert(yaml.find("bonds:\n") + 7, "  - heater -> room\n");
  yaml.insert(
      yaml.find("bonds:\n"),
      "  heater: {type: Sf, flow: 1e6, domain: thermal}\n  room: {type: C, capacitance: 1e6, initial: {e: 293}}\n");
  return yaml;
}

TEST(OwnBalance, ShowsAnEnergyThatJumps) {
  // At q = 0.2, it goes from 0.08 J to 0.8 J.
  const std::string yaml = beside_a_megawatt({moving_mass, "x: {type: C, energy: 'if(q < 0.2, 2 * q^2, 20 * q^2)'}"});
  for (const Method method : {Method::dop853, Method::adams, Method::bdf, Method::ida}) {
    const Finding finding =
        finding_with(Code::hidden_source, check(compiled(yaml), {.stop = 1, .method = method}).findings);
    EXPECT_THAT(finding.message, HasSubstr("'x' gains 720 mJ"));
    EXPECT_NEAR(finding.time.value(), std::asin(0.4) / 2, 1e-6);
  }
}

TEST(OwnBalance, ShowsAnEnergyThatJumpsWithinAStep) {
  const auto with_jump = [](const std::string& height) {
    const std::string law = "2 * q^2 + " + height + " / (2 * pi) * atan2(sin(10 * q), cos(10 * q))";
    return checked(beside_a_megawatt({moving_mass, "x: {type: C, energy: '" + law + "'}"}), 1);
  };
  EXPECT_THAT(finding_with(Code::residual_drift, with_jump("1e-3").findings).elements, ElementsAre("x"));
  EXPECT_EQ(with_jump("1e-6").verdict, Verdict::pass);
}

TEST(OwnBalance, ShowsABranchCutUnderTheDiscreteGradient) {
  const auto findings = [](const std::string& law) {
    const System system = compiled(beside_a_megawatt({moving_mass, "x: {type: C, energy: '2 * q^2 + " + law + "'}"}));
    return check(system, {.stop = 1, .method = Method::discrete_gradient, .step = 0.01}).findings;
  };
  EXPECT_THAT(finding_with(Code::hidden_source, findings("1e-3 / (2 * pi) * atan2(sin(10 * q), cos(10 * q))")).message,
              HasSubstr("'x' loses 1 mJ"));
  EXPECT_THAT(findings("1e-3 * cos(atan2(sin(10 * q), cos(10 * q)))"), IsEmpty());
}

TEST(OwnBalance, PassesAKink) {
  for (const std::string energy : {"abs(q)", "sign(q) * q^3", "if(abs(q) < 0.2, q^2 / 2, 0.2 * abs(q) - 0.02)"})
    EXPECT_THAT(checked(beside_a_megawatt({moving_mass, "x: {type: C, energy: '" + energy + "'}"}), 10).findings,
                IsEmpty());
}

TEST(OwnBalance, ShowsALooseRtol) {
  const System system = compiled(beside_a_megawatt({moving_mass, unit_capacitor}));
  for (const Method method : {Method::dop853, Method::adams, Method::bdf}) {
    const Report report = check(system, {.stop = 400, .rtol = 1e-3, .method = method});
    EXPECT_LT(report.energy.relative_residual, 1e-6);
    EXPECT_THAT(codes_of(report.findings), ElementsAre("error residual-drift"));
    EXPECT_THAT(check(system, {.stop = 400, .rtol = 2e-7, .method = method}).findings, IsEmpty());
  }
}

TEST(OwnBalance, ExcusesThePowerOfAStiffStorage) {
  const System system =
      compiled(series({"u: {type: Se, effort: sin(t)}", "m: {type: I, mass: 1e-9}", unit_resistor, unit_capacitor}));
  EXPECT_EQ(check(system, {.stop = 50, .rtol = 1e-6}).verdict, Verdict::pass);
}

TEST(OwnBalance, ShowsEulersGainInACallersSteps) {
  const System system = compiled(beside_a_megawatt({moving_mass, unit_capacitor}));
  const auto verdict = [&](bool is_exact) {
    Eigen::Vector3d x(1, 0, 293e6);
    Auditor auditor(system, 0, x);
    for (int i = 1; i <= 500; ++i) {
      const double t = 0.01 * i;
      x = {is_exact ? std::cos(t) : x[0] - 0.01 * x[1], is_exact ? std::sin(t) : x[1] + 0.01 * x[0], 293e6 + 1e6 * t};
      auditor.step(t, x);
    }
    return auditor.report().verdict;
  };
  EXPECT_EQ(verdict(true), Verdict::pass);
  EXPECT_EQ(verdict(false), Verdict::fail);
}

TEST(EnergyScale, IsTheHeatThatPassesThrough) {
  // The wall takes in and gives back the same heat each period, so no net supply builds up.
  const System wall = compiled(series({"air: {type: Se, effort: 293 + 10 * sin(t), domain: thermal}", unit_resistor,
                                       "c: {type: C, capacitance: 1, initial: {e: 288}}"}));
  const Report report = check(wall, {.stop = 400 * std::acos(-1), .rtol = 1e-6, .history = true});
  EXPECT_EQ(report.verdict, Verdict::pass);
  // Its temperature swings by 10 √2 K, 200 times.
  EXPECT_NEAR(report.history.value().energy_scale, 2000 * std::sqrt(2), 30);
}

TEST(Rest, BetweenPipesIsNoFault) {
  const Report report =
      checked(series({"mains: {type: Se, effort: 2.5e5}", "a: {type: R, flow: sign(e) * sqrt(abs(e) / 1.2e7)}",
                      "b: {type: R, flow: sign(e) * sqrt(abs(e) / 5e7)}",
                      "tank: {type: C, capacitance: 2.8e-5, initial: {e: 2.5e5}}"}),
              3000);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("warning idle"));
}

TEST(Rest, PassesOnlyWithAProof) {
  EXPECT_THAT(codes_of(checked(series({unit_mass, "x: {type: C, energy: q^2 - q^4}"}), 1).findings),
              ElementsAre("error idle"));
}

TEST(Rest, DoesNotHideALawThatGivesOutPowerBesideIt) {
  for (const std::string law :
       {"damping: -0.5", "effort: -f^3", "effort: f^3 - f", "effort: f^2", "law: e + e^3 + f + f^3",
        "damping: -2 - sin(t)", "flow: 1e-12 * (1 - exp(e / 0.026))"}) {
    const Report report = checked(beside_a_megawatt({unit_mass, "x: {type: R, " + law + "}"}), 1);
    EXPECT_THAT(codes_of(report.findings), ElementsAre("error active-element")) << law;
  }
  for (const std::string law : {"effort: f - f^3", "effort: f^2, range: {f: [0, inf]}", "damping: m.p"})
    EXPECT_EQ(checked(beside_a_megawatt({unit_mass, "x: {type: R, " + law + "}"}), 1).verdict, Verdict::pass) << law;
}

TEST(Rest, BehindADiodeCountsOnlyOnBothSides) {
  const auto verdict = [](const std::string& law) {
    return checked(beside_a_megawatt({"u: {type: Se, effort: -1}", unit_resistor, "d: {type: diode}", unit_mass,
                                      "x: {type: R, effort: " + law + "}"}),
                   1)
        .verdict;
  };
  EXPECT_EQ(verdict("0.7"), Verdict::pass);
  EXPECT_EQ(verdict("-0.1 * f * abs(f)"), Verdict::fail);
}

/// It gives out power within 0.0064 of f = 37.
Report driven_past_a_dip(const std::string& flow, const std::string& factor = "1") {
  return checked(series({"u: {type: Sf, flow: " + flow + "}",
                         "x: {type: R, effort: " + factor + " * f * (1 - 1.5 * exp(-((f - 37) / 0.01)^2))}"}),
                 10);
}

TEST(NarrowDip, FailsARunThatCrossedIt) {
  for (const Report& report :
       {driven_past_a_dip("5 * t"), driven_past_a_dip("37.02 * sin(t)"), driven_past_a_dip("60 * step(t - 1) - 3 * t"),
        driven_past_a_dip("5 * t", "(2 + sin(t))")})
    EXPECT_THAT(codes_of(report.findings), ElementsAre("error active-element"));
}

TEST(NarrowDip, PassesARunThatStayedAwayOrJumpedOverIt) {
  const auto message = [](const std::string& flow) {
    const Report report = driven_past_a_dip(flow);
    EXPECT_THAT(codes_of(report.findings), ElementsAre("warning not-passive")) << flow;
    return described(report.findings);
  };
  EXPECT_THAT(message("36 * sin(t)"), HasSubstr("did not go there"));
  EXPECT_THAT(message("36.9 * sin(t)"), Not(HasSubstr("did not go there")));
  message("10 + 50 * step(t - 1)");
}

TEST(Visit, KeepsTheWidestStretches) {
  core::Visit visit(0);
  visit.move_to(0.5);
  for (int i = 1; i <= 20; ++i) visit.jump_to(i);
  visit.jump_to(0.25);
  EXPECT_EQ(visit.stretches().size(), 8U);
  EXPECT_EQ(visit.stretches().back().high, 0.5);
  EXPECT_EQ(visit.hull().high, 20);
}

TEST(SpotCheck, ReachesTheLastResistorOfALargeModel) {
  // Only the last has an offset.
  const Report report = checked(R"(
elements: {u: {type: Sf, flow: cos(t)}, j: 1}
bonds: [u -> j]
repeat:
  - for: {k: 1..200}
    elements:
      x[k]: {type: R, effort: 'f^3 + f * (2 + sin(t)) + 1e-3 * max(k - 199, 0)'}
    bonds:
      - j -> x[k]
)",
                                3);
  EXPECT_THAT(finding_with(Code::active_element, report.findings).elements, ElementsAre("x[200]"));
}

TEST(UnboundedStorage, IsAnyLawThatPushesAwayWithoutEnd) {
  const auto codes = [](const std::string& law) {
    return codes_of(checked(series({moving_mass, "x: {type: C, " + law + "}"}), 0.3).findings);
  };
  for (const std::string law : {"effort: -4 * q - q * abs(q)", "effort: -tanh(q)", "effort: 1 - exp(q)", "energy: -q^4",
                                "energy: 1 - cosh(q)", "effort: '-max(0, q - 0.1) - min(0, q + 0.1)'"})
    EXPECT_THAT(codes(law), ElementsAre("error unbounded-storage")) << law;
  // A double well, an upright pendulum, gravity, a hill, a softening spring and a gas.
  for (const std::string law : {"effort: q^3 - q", "energy: cos(q)", "energy: 9.81 * q", "effort: -q * exp(-q^2)",
                                "effort: q - q^3", "effort: -1 / q, initial: {q: 1}"})
    EXPECT_THAT(codes(law), IsEmpty()) << law;
}

TEST(UnboundedStorage, MayBeOffsetOrOneSided) {
  const auto codes = [](const std::string& law) {
    return codes_of(checked(series({moving_mass, "x: {type: C, " + law + "}"}), 0.3).findings);
  };
  for (const std::string law :
       {"effort: '-100 * max(q - 0.01, 0)'", "effort: '-10 * max(q, 0)^1.5'", "effort: -(5 + q + 10 * q^3)",
        "effort: -(q - 5)^3", "effort: -tanh(q - 5)", "energy: -log(cosh(q))", "effort: 'q - 100 * max(q - 0.1, 0)'",
        "effort: q - 50 * q^3", "effort: -exp(q)"})
    EXPECT_THAT(codes(law), ElementsAre("error unbounded-storage")) << law;
  // Stops that the run does not come to, a preload with a ripple, a gas, an attraction and a law with a range.
  for (const std::string law :
       {"effort: 'q - 100 * min(q + 1, 0)'", "effort: '-1 - 100 * max(q - 5, 0)'", "effort: -2 - sin(q)",
        "effort: -1 / (q + 0.7)", "effort: -1 / (2 - q)^2", "effort: -exp(q), range: {q: [-1, 1]}"})
    EXPECT_THAT(codes(law), IsEmpty()) << law;
}

TEST(InnerSource, RulesOutAProofUnlessItIsZero) {
  const System system = compiled(R"(parameters: {force: 1}
components:
  device:
    parameters: {force: 0}
    ports: [v]
    elements: {v: 1, m: {type: I, mass: 1}, motor: {type: Se, effort: force}}
    bonds: [motor -> v -> m]
elements: {hand: {type: Se, effort: 1}, d: {type: device, force: force}}
bonds: [hand -> d.v]
)");
  EXPECT_EQ(check(system, {.stop = 1}).passivity, Passivity::proved);
  EXPECT_EQ(check(system.with_boundary("d"), {.stop = 1}).passivity, Passivity::observed);
  EXPECT_EQ(check(system.with_parameters({{"force", 0}}).with_boundary("d"), {.stop = 1}).passivity, Passivity::proved);
}

}  // namespace
}  // namespace bondsim::test
