#include <cmath>
#include <future>

#include "bondsim/auditor.hpp"
#include "bondsim/dynamics.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using Eigen::VectorXd;
using std::cos, std::exp, std::sin;
using testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

const std::string commanded = series({"u: {type: Se, effort: force}", unit_mass, "r: {type: R, damping: b}"}) +
                              "signals: {force: {input: 1}}\nparameters: {b: 2 * half, half: 0.5}\n";
const std::string oscillator = series({"c: {type: C, stiffness: 1, initial: {q: 1}}", unit_mass});

TEST(Simulation, FollowsTheRecurrenceOfADigitalController) {
  const System system = compiled(commanded + "simulation: {stop: 1}");
  const Variable speed = system.variable("m.f");
  Simulation run(system);
  double expected = 0;
  double work = 0;
  for (int sample = 0; sample < 30; ++sample) {
    run.set(system.input("force"), 4 * (1 - run.get(speed)));
    run.advance(0.1);
    const double force = 4 * (1 - expected);
    work += force * (0.1 * force + (expected - force) * (1 - exp(-0.1)));
    expected = force + (expected - force) * exp(-0.1);
    ASSERT_NEAR(run.get(speed), expected, 1e-6);
  }
  EXPECT_EQ(run.report().verdict, Verdict::pass);
  EXPECT_NEAR(run.report().energy.supplied, work, 1e-5);
}

TEST(Simulation, ShowsAnInputAtOnce) {
  const System system = compiled(parallel({"u: {type: Se, effort: level}", "c: {type: C, capacitance: 2}"}) +
                                 "signals: {level: {input: 0}}");
  Simulation run(system);
  run.advance_to(0.3);
  run.set(system.input("level"), 3);
  EXPECT_EQ(run.time(), 0.3);
  EXPECT_NEAR(run.get(system.variable("c.q")), 6, 1e-12);
  EXPECT_NEAR(run.report().energy.dissipated, 9, 1e-9);
}

TEST(Simulation, LetsAnInputCloseASwitch) {
  const System system =
      compiled(series({"u: {type: Se, effort: 1}", unit_mass, "s: {type: switch, closed: gate > 0.5}"}) +
               "signals: {gate: {input: 0}}");
  Simulation run(system);
  run.advance(1);
  run.set(system.input("gate"), 1);
  run.advance(2);
  EXPECT_NEAR(run.get(system.variable("m.f")), 2, 1e-6);
}

TEST(Simulation, RefusesNonsenseAndGoesOn) {
  const System system = compiled(commanded);
  Simulation run(system);
  run.advance(0);
  run.advance(1);
  EXPECT_THROW(run.advance(-1), Error);
  EXPECT_THROW(run.advance(NAN), Error);
  EXPECT_THROW(run.advance_to(INFINITY), Error);
  EXPECT_THROW(run.set(system.input("force"), NAN), Error);
  EXPECT_THROW(run.set(Input{99}, 1), Error);
  EXPECT_THROW(run.get(Variable{999'999}), Error);
  run.advance(1e-16);
  run.advance(3e-16);
  run.advance_to(2);
  EXPECT_NEAR(run.get(system.variable("m.f")), 1 - exp(-2), 1e-6);
}

TEST(System, SuggestsTheNearestName) {
  const System system = compiled(commanded);
  EXPECT_THAT(described(errors_of([&] { std::ignore = system.variable("forse"); })), HasSubstr("'force'"));
  EXPECT_THAT(described(errors_of([&] { std::ignore = system.input("forse"); })), HasSubstr("'force'"));
  EXPECT_THAT(described(errors_of([&] { std::ignore = system.with_parameters({{"hafl", 1}}); })), HasSubstr("'half'"));
}

TEST(Parameters, ChangeWithoutCompilingAgain) {
  const System first = compiled(commanded);
  const System second = first.with_parameters({{"half", 2}});
  EXPECT_TRUE(second.shares_structure_with(first));
  EXPECT_EQ(second.parameter("b"), 4);
  EXPECT_NEAR(final_value(second, "m.f", {.stop = 1}), (1 - exp(-4)) / 4, 1e-6);
  EXPECT_NEAR(final_value(first, "m.f", {.stop = 1}), 1 - exp(-1), 1e-6);
  EXPECT_EQ(first.with_parameters({{"b", 7}}).with_parameters({{"half", 3}}).parameter("b"), 7);
  EXPECT_THROW(std::ignore = first.with_parameters({{"b", NAN}}), Error);
}

TEST(Parameters, ReachInitialValuesAndTheVerdict) {
  const System system =
      compiled(series({"c: {type: C, stiffness: k, initial: {e: 6}}", unit_mass}) + "parameters: {k: 1}");
  EXPECT_NEAR(final_value(system.with_parameters({{"k", 4}}), "c.q", {.stop = 1}), 1.5 * cos(2), 1e-6);
  EXPECT_THAT(codes_of(check(system.with_parameters({{"k", -1}}), {.stop = 1}).findings),
              Contains("error unbounded-storage"));
}

TEST(Parameters, ThatChangeTheStructureAreNoticed) {
  const Model model = parse_model(series({"u: {type: Se, effort: level}", "r: {type: R, resistance: R}"}) + R"(
parameters: {N: 1, R: 1, level: 1}
repeat:
  - for: {k: 1..N}
    elements:
      c[k]: {type: C, capacitance: 1}
    bonds:
      - j -> c[k]
)");
  const System first = compile(model, {{"level", 6}});
  const System longer = first.with_parameters({{"N", 3}});
  EXPECT_FALSE(longer.shares_structure_with(first));
  EXPECT_NEAR(final_value(longer, "c[3].e", {.stop = 1}), 2 * (1 - exp(-3)), 1e-6);
  const System shorted = first.with_parameters({{"R", 0}});
  EXPECT_FALSE(shorted.shares_structure_with(first));
  EXPECT_EQ(shorted.causality().order, 0);
  EXPECT_EQ(shorted.with_parameters({{"R", 2}}).causality().order, 1);
}

TEST(Parameters, ThatMakeAMatrixWrongAreNoticed) {
  const System system = compiled(R"(
parameters: {M: 1, back: 1}
elements:
  u: {type: Se, effort: 1}
  v: {type: Se, effort: 1}
  x: {type: I, ports: [a, b], inductance: [[2, M], [M * back, 2]]}
bonds: [u -> x.a, v -> x.b]
)");
  EXPECT_EQ(check(system.with_parameters({{"M", 3}}), {.stop = 1}).passivity, Passivity::refuted);
  EXPECT_THROW(std::ignore = system.with_parameters({{"back", 0.5}}), Error);
}

TEST(System, IsSharedByThreads) {
  const std::string yaml = series({"u: {type: Se, effort: sin(t)}", unit_mass, "d: {type: diode}",
                                   "r: {type: R, effort: f + f^3}", "s: {type: switch, closed: 'mod(t, 3) < 2'}"});
  const double alone = checked(yaml, 60).energy.dissipated;
  const System shared = compiled(yaml);
  const auto run = [&] { return check(shared, {.stop = 60}).energy.dissipated; };
  std::future<double> first = std::async(std::launch::async, run);
  std::future<double> second = std::async(std::launch::async, run);
  EXPECT_EQ(first.get(), alone);
  EXPECT_EQ(second.get(), alone);
}

TEST(Dynamics, GivesTheEquationsAtAnyState) {
  const System system = compiled(series({"u: {type: Se, effort: force * t}", "c: {type: C, effort: q^3}",
                                         "m: {type: I, mass: 2, initial: {f: 4}}", "r: {type: R, flow: sinh(e)}"}) +
                                 "signals: {force: {input: 1}}");
  Dynamics dynamics(system);
  ASSERT_THAT(dynamics.state_names(), ElementsAre("c.q", "m.p"));
  EXPECT_EQ(dynamics.initial_state(), Eigen::Vector2d(0, 8));

  const Eigen::Vector2d x(2, 6);
  dynamics.set(system.input("force"), 5);
  VectorXd rates(2);
  dynamics.rhs(2, x, rates);
  EXPECT_TRUE(rates.isApprox(Eigen::Vector2d(3, 10 - 8 - std::asinh(3)), 1e-10)) << rates;
  const Eigen::Matrix2d jacobian{{0, 0.5}, {-12, -0.5 / std::sqrt(10)}};
  EXPECT_TRUE(dynamics.jacobian(2, x).toDense().isApprox(jacobian, 1e-10));
  EXPECT_NEAR(dynamics.energy(2, x), 4 + 9, 1e-12);
  EXPECT_TRUE(dynamics.energy_gradient(2, x).isApprox(Eigen::Vector2d(8, 3), 1e-12));
  EXPECT_NEAR(dynamics.supplied_power(2, x), 30, 1e-10);
  EXPECT_NEAR(dynamics.dissipated_power(2, x), 3 * std::asinh(3), 1e-10);
  EXPECT_NEAR(dynamics.get(system.variable("r.e"), 2, x), std::asinh(3), 1e-10);
  EXPECT_THROW(dynamics.energy(0, VectorXd::Zero(3)), Error);
}

TEST(Dynamics, GivesAGroupOfStoragesOneState) {
  Dynamics dynamics(compiled(series({"m: {type: I, mass: 1, initial: {f: 2}}", "n: {type: I, mass: 3}"})));
  EXPECT_THAT(dynamics.state_names(), ElementsAre(testing::EndsWith(".p*")));
  EXPECT_NEAR(dynamics.initial_state()[0], 8, 1e-12);
  EXPECT_NEAR(dynamics.energy_gradient(0, VectorXd::Constant(1, 12))[0], 3, 1e-12);
}

TEST(Dynamics, ComparesAtThePointGiven) {
  Dynamics dynamics(compiled(series({"u: {type: Se, effort: step(t - 1) + 10 * (m.p > 0)}", unit_mass})));
  VectorXd rate(1);
  dynamics.rhs(2, VectorXd::Constant(1, 1), rate);
  EXPECT_EQ(rate[0], 11);
  dynamics.rhs(0, VectorXd::Constant(1, -1), rate);
  EXPECT_EQ(rate[0], 0);
}

TEST(Dynamics, RefusesWhatIsNoOde) {
  for (const std::string& yaml :
       {series({unit_mass, "d: {type: diode}"}), oscillator + "signals: {s: {value: t, every: 1}}",
        oscillator + "events: {stop: {when: t > 1, set: {m.p: 0}}}"}) {
    const System system = compiled(yaml);
    EXPECT_THROW(Dynamics{system}, Error) << yaml;
  }
}

/// Audits 500 steps of 0.01 s of the oscillator; `next` gives the state at a time from the one before.
Report audit_of(const std::function<Eigen::Vector2d(double, const Eigen::Vector2d&)>& next) {
  Eigen::Vector2d state(1, 0);
  Auditor auditor(compiled(oscillator), 0, state);
  for (int step = 1; step <= 500; ++step) {
    state = next(0.01 * step, state);
    auditor.step(0.01 * step, state);
  }
  return auditor.report();
}

Eigen::Vector2d exact(double t) { return {cos(t), -sin(t)}; }

TEST(Auditor, PassesTheExactSolution) {
  const Report report = audit_of([](double t, const Eigen::Vector2d& /*before*/) { return exact(t); });
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_THAT(codes_of(report.findings), IsEmpty());
  EXPECT_EQ(report.solver.steps, 500);
  EXPECT_EQ(report.solver.method, std::nullopt);
}

TEST(Auditor, FindsTheDriftOfEulersMethod) {
  const Report report = audit_of(
      [](double /*t*/, const Eigen::Vector2d& x) { return Eigen::Vector2d(x[0] + 0.01 * x[1], x[1] - 0.01 * x[0]); });
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("error residual-drift"));
  EXPECT_NEAR(report.energy.residual, (1 - std::pow(1.0001, 500)) / 2, 1e-10);
}

TEST(Auditor, FindsOneBadStep) {
  const Report report = audit_of(
      [](double t, const Eigen::Vector2d& /*before*/) -> Eigen::Vector2d { return exact(t) * (t > 2 ? 1.01 : 1); });
  EXPECT_THAT(codes_of(report.findings), ElementsAre("error residual-spike"));
  EXPECT_NEAR(finding_with(Code::residual_spike, report.findings).time.value(), 2, 0.25);
}

TEST(Auditor, TakesLongStepsWithAnInterpolant) {
  const System system = compiled(commanded);
  const auto speed = [](double t) { return VectorXd::Constant(1, 2 - 2 * exp(-t)); };
  Auditor auditor(system, 0, speed(0));
  auditor.set(system.input("force"), 2);
  auditor.step(5, speed(5), [&](double t, Eigen::Ref<VectorXd> state) { state = speed(t); });
  EXPECT_EQ(auditor.report().verdict, Verdict::pass);
  EXPECT_NEAR(auditor.report().energy.supplied, 16 + 4 * exp(-5), 1e-5);
  EXPECT_THROW(auditor.step(4, speed(4)), Error);
  EXPECT_THROW(auditor.step(6, VectorXd::Zero(2)), Error);
}

TEST(Auditor, NeverPassesAStateThatIsNotANumber) {
  Verdict verdict = Verdict::fail;
  errors_of([&] {
    verdict = audit_of([](double t, const Eigen::Vector2d& /*before*/) {
                return exact(t > 2 && t < 2.02 ? NAN : t);
              }).verdict;
  });
  EXPECT_EQ(verdict, Verdict::fail);
}

/// x[0] · x[1]²
UserFunction weighted_square() {
  using X = UserFunction::Arguments;
  return {.arity = 2,
          .value = [](X x) { return x[0] * x[1] * x[1]; },
          .derivative = [](X x, std::size_t i) { return i == 0 ? x[1] * x[1] : 2 * x[0] * x[1]; },
          .second_derivative = [](X x, std::size_t i, std::size_t j) { return i + j == 0 ? 0 : 2 * x[2 - i - j]; }};
}

const std::string own_spring = series({"c: {type: C, energy: 'own(2, q)', initial: {q: 1}}", unit_mass});

TEST(UserFunction, ServesAsAStoredEnergy) {
  const System system = compile(parse_model(own_spring).function("own", weighted_square()));
  EXPECT_NEAR(final_value(system, "c.q", {.stop = 1, .method = Method::bdf}), cos(2), 1e-6);
  EXPECT_EQ(check(system, {.stop = 1}).verdict, Verdict::pass);
}

TEST(UserFunction, IsInvertedAndHidesABuiltIn) {
  Model model = parse_model(series({"u: {type: Se, effort: 10}", "r: {type: R, effort: 'f + atan2(f, f)'}"}));
  EXPECT_NEAR(final_value(compile(model.function("atan2", weighted_square())), "r.f", {.stop = 1}), 2, 1e-8);
}

TEST(UserFunction, IsNamedWhereADerivativeIsMissing) {
  UserFunction function = weighted_square();
  function.second_derivative = nullptr;
  const auto run = [&] {
    check(compile(parse_model(own_spring).function("own", function)), {.stop = 1, .method = Method::bdf});
  };
  EXPECT_THAT(described(errors_of(run)), HasSubstr("'own'"));
}

TEST(UserFunction, ThrowsThroughTheSolverUnchanged) {
  UserFunction function = weighted_square();
  function.value = [](UserFunction::Arguments x) { return x[0] > 0.5 ? throw std::domain_error("too fast") : 1.0; };
  const System system =
      compile(parse_model(series({"u: {type: Se, effort: 'own(m.f, 1)'}", unit_mass})).function("own", function));
  for (const Method method : {Method::automatic, Method::bdf, Method::ida}) {
    EXPECT_THROW(check(system, {.stop = 1, .method = method}), std::domain_error);
  }
}

}  // namespace
}  // namespace bondsim::test
