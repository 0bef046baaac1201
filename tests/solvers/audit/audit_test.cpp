#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using testing::Contains, testing::ElementsAre, testing::IsEmpty;

const std::string stretched = "c: {type: C, stiffness: 1, initial: {q: 1}}";

/// A model that runs, and the finding that the audit owes it.
struct Diagnosis {
  std::string name;
  std::string yaml;
  Severity severity;
  Code code;
  std::string element;

  friend void PrintTo(const Diagnosis& diagnosis, std::ostream* stream) { *stream << diagnosis.name; }
};

std::string beside_a_resistor(const std::string& keys) {
  return series({unit_effort, unit_mass, unit_resistor, "x: {" + keys + "}"});
}
std::string beside_a_giant(const std::string& keys) {
  return series({"giant: {type: I, mass: 1e12, initial: {f: 1}}", "x: {" + keys + "}"});
}

constexpr Severity error = Severity::error;
constexpr Severity warning = Severity::warning;

const std::vector<Diagnosis> diagnoses{
    {"NegativeResistorThatOthersCover", beside_a_resistor("type: R, resistance: -0.1"), error, Code::active_element,
     "x"},
    {"TinyNegativeResistor", beside_a_giant("type: R, resistance: -1e-9"), error, Code::active_element, "x"},
    {"BrieflyNegativeResistor", beside_a_resistor("type: R, resistance: 1 - 2 * (abs(t - 0.5) < 1e-9)"), error,
     Code::active_element, "x"},
    {"EvenDrag", series({stretched, unit_mass, "x: {type: R, effort: 0.1 * f^2}"}), error, Code::active_element, "x"},
    {"PassiveSourceThatSupplies", beside_a_resistor("type: Se, effort: 0.1, passive: true"), error,
     Code::active_element, "x"},
    {"NegativeFriction", beside_a_resistor("type: friction, force: -0.1 * t, static: 0"), error, Code::active_element,
     "x"},
    {"HeatRunsUphill",
     parallel({"c: {type: C, capacitance: 1, initial: {e: 1}, domain: thermal}", "x: {type: R, conductance: -1}"}),
     error, Code::active_element, "x"},
    {"StiffnessOfTime", beside_a_resistor("type: C, stiffness: 1 + t"), error, Code::hidden_source, "x"},
    {"StiffnessSteps", beside_a_resistor("type: C, stiffness: 1 + step(t - 0.5)"), error, Code::hidden_source, "x"},
    {"StiffnessOfAnotherState", beside_a_resistor("type: C, stiffness: 1 + m.p^2"), error, Code::hidden_source, "x"},
    {"EnergyOfTime", beside_a_resistor("type: C, energy: exp(-t) * q^4"), error, Code::hidden_source, "x"},
    {"EffortOfTime", beside_a_resistor("type: C, effort: tanh(q * (1 + t))"), error, Code::hidden_source, "x"},
    {"HiddenSourceBesideAGiant", beside_a_giant("type: C, stiffness: 1e-6 * (1 + t)"), error, Code::hidden_source, "x"},
    {"HiddenSourceThatTakesItBack",
     series({"u: {type: Sf, flow: 0}", "x: {type: C, stiffness: 1 + t * (1 - t), initial: {q: 1}}"}), error,
     Code::hidden_source, "x"},
    {"NegativeCapacitance", beside_a_resistor("type: C, capacitance: -5"), error, Code::unbounded_storage, "x"},
    {"NegativeMassThatAnotherCovers", beside_a_resistor("type: I, mass: -0.5"), error, Code::unbounded_storage, "x"},
    {"StiffnessTurnsNegative", beside_a_resistor("type: C, stiffness: 0.5 - t"), error, Code::unbounded_storage, "x"},
    {"NegativeQuadraticEnergy", beside_a_resistor("type: C, energy: -q^2"), error, Code::unbounded_storage, "x"},
    {"IndefiniteMatrix", R"(
elements:
  u: {type: Se, effort: 1}
  v: {type: Se, effort: 1}
  x: {type: I, ports: [a, b], inductance: [[1, 2], [2, 1]]}
bonds: [u -> x.a, v -> x.b]
)",
     error, Code::unbounded_storage, "x"},
    {"NegativeResistorAtRest", series({stretched, "m: {type: Sf, flow: 0}", "x: {type: R, resistance: -1}"}), error,
     Code::active_element, "x"},
    {"Feedback", beside_a_resistor("type: Se, effort: 0.5 * m.f"), warning, Code::feedback_source, "x"},
    {"BlockWithNoTemperature",
     series({"air: {type: Se, effort: 293, domain: thermal}", unit_resistor, "x: {type: C, capacitance: 1}"}), warning,
     Code::absolute_zero, "x"},
    {"LeakToAbsoluteZero",
     parallel({"c: {type: C, capacitance: 1, initial: {e: 293}, domain: thermal}", "x: {type: R, resistance: 1}"}),
     warning, Code::absolute_zero, "x"},
    {"Impulse", parallel({"u: {type: Se, effort: step(t - 0.5)}", "x: {type: C, capacitance: 1}"}), warning,
     Code::impulse, "x"},
};

class Audit : public testing::TestWithParam<Diagnosis> {};

TEST_P(Audit, NamesTheElement) {
  const Diagnosis& diagnosis = GetParam();
  const Report report = checked(diagnosis.yaml, 1);
  const Finding finding = finding_with(diagnosis.code, report.findings);
  SCOPED_TRACE(described(report.findings));
  EXPECT_EQ(finding.severity, diagnosis.severity);
  EXPECT_THAT(finding.elements, Contains(diagnosis.element));
  EXPECT_GT(finding.location.line, 0);
  EXPECT_EQ(report.verdict, diagnosis.severity == error ? Verdict::fail : Verdict::pass);
}

INSTANTIATE_TEST_SUITE_P(Findings, Audit, testing::ValuesIn(diagnoses), testing::PrintToStringParamName());

TEST(Dissipation, GivesTheTimeOfTheViolation) {
  const Report report = checked(beside_a_resistor("type: R, resistance: '1 - 2 * (t > 0.5 and t < 0.6)'"), 1);
  EXPECT_NEAR(finding_with(Code::active_element, report.findings).time.value(), 0.55, 0.0501);
  EXPECT_EQ(report.passivity, Passivity::refuted);
  EXPECT_EQ(ledger_of("x", report).passivity, Passivity::refuted);
  EXPECT_EQ(ledger_of("r", report).passivity, Passivity::proved);
}

TEST(Dissipation, OfAnActiveResistorIsBookedAsASupply) {
  const Report report =
      checked(series({"u: {type: Sf, flow: 2}", unit_resistor, "x: {type: R, resistance: -0.25, active: true}"}), 1);
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_NEAR(ledger_of("x", report).supplied.value(), 1, 1e-9);
}

TEST(Dissipation, OfAPassiveSourceIsBookedAsALoss) {
  const Report report = checked(series({"u: {type: Sf, flow: 2}", "x: {type: Se, effort: -3 * f, passive: true}"}), 1);
  EXPECT_THAT(codes_of(report.findings), IsEmpty());
  EXPECT_NEAR(ledger_of("x", report).dissipated.value(), 12, 1e-9);
}

TEST(Passivity, IsProvedOnlyFromTheLaws) {
  EXPECT_EQ(checked(beside_a_resistor("type: C, stiffness: 2"), 1).passivity, Passivity::proved);
  EXPECT_EQ(checked(beside_a_resistor("type: C, energy: 0.1 * q"), 1).passivity, Passivity::observed);
  EXPECT_NE(checked(beside_a_resistor("type: R, effort: f - 0.01 * f^3"), 1).passivity, Passivity::proved);
  EXPECT_NE(checked(beside_a_resistor("type: R, resistance: 2 - t"), 1).passivity, Passivity::proved);
}

TEST(Balance, OfAModelAtRestVerifiesNothing) {
  const Report report = checked(series({unit_mass, unit_resistor}), 1);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("warning idle"));
  EXPECT_EQ(report.verdict, Verdict::pass);
}

TEST(Balance, HasTheLedgerOfAChargingCapacitor) {
  const System system = compiled(series({"u: {type: Se, effort: 3}", unit_resistor, "c: {type: C, capacitance: 2}"}));
  const Report report = check(system, {.stop = 2});
  const double charge = 6 * (1 - std::exp(-1));
  EXPECT_NEAR(report.energy.supplied, 3 * charge, 1e-5);
  EXPECT_NEAR(report.energy.final, charge * charge / 4, 1e-5);
  EXPECT_NEAR(report.energy.dissipated, 9 * (1 - std::exp(-2)), 1e-5);
  EXPECT_EQ(check(system, {.stop = 2, .points = 2}).energy.residual, report.energy.residual);
}

TEST(Balance, IntegratesAPowerThatMovesNoState) {
  const Report report = checked(parallel({"u: {type: Se, effort: sin(2000 * pi * t)}", unit_resistor}), 1);
  EXPECT_NEAR(report.energy.dissipated, 0.5, 1e-6);
}

TEST(Balance, FailsOnTheDriftOfAFixedRtol) {
  const Report report =
      check(compiled(series({stretched, unit_mass})), {.stop = 200, .rtol = 1e-3, .method = Method::bdf});
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("error residual-drift"));
  EXPECT_EQ(report.solver.attempts, 1);
}

TEST(Balance, WarnsOverATenthOfTheTolerance) {
  const System system = compiled(series({stretched, unit_mass}));
  Options options{.stop = 200, .rtol = 1e-6, .method = Method::bdf};
  const double residual = check(system, options).energy.relative_residual;
  options.tolerance = 2 * residual;
  EXPECT_THAT(codes_of(check(system, options).findings), ElementsAre("warning residual-drift"));
  options.tolerance = 20 * residual;
  EXPECT_THAT(codes_of(check(system, options).findings), IsEmpty());
}

TEST(Balance, TightensRtolForASoundModel) {
  const Report report =
      check(compiled(series({stretched, unit_mass})), {.stop = 200, .method = Method::bdf, .tolerance = 1e-8});
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_GT(report.solver.attempts, 1);
  EXPECT_LT(report.solver.rtol, 1e-8);
}

TEST(Balance, TightensRtolWithinTheRunForASlowDrift) {
  const Report report =
      check(compiled(series({stretched, unit_mass})), {.stop = 200, .method = Method::bdf, .tolerance = 1e-4});
  EXPECT_THAT(codes_of(report.findings), IsEmpty());
  EXPECT_EQ(report.solver.attempts, 1);
  EXPECT_LT(report.solver.rtol, 1e-8);
}

TEST(Balance, FailsWhereAnEnergyJumps) {
  const Report report = checked(series({"u: {type: Sf, flow: 1}", "c: {type: C, energy: q^2 + step(q - 0.5)}"}), 1);
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_NEAR(finding_with(Code::residual_spike, report.findings).time.value(), 0.5, 0.05);
  EXPECT_NEAR(report.energy.residual, -1, 1e-6);
}

TEST(Storage, WithALawThatDoesNotMoveIsNoHiddenSource) {
  const Report report = checked(beside_a_resistor("type: C, stiffness: 1 + step(t - 5)"), 1);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

}  // namespace
}  // namespace bondsim::test
