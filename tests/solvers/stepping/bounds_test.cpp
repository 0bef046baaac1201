#include <cmath>

#include "bondsim/linearization.hpp"
#include "bondsim/sweep.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

/// Its height x is t − t² / 2, which the solver follows in a few long steps.
std::string thrown_with(const std::string& more) {
  return R"(
parameters: {top: 0.49999}
signals: {x: {rate: m.f}}
elements: {g: {type: Se, effort: -1}, m: {type: I, mass: 1, initial: {f: 1}}}
bonds: [g -> m]
)" + more;
}

/// c.q is 1 − cos t.
std::string swinging_with(const std::string& more) {
  return series({unit_effort, unit_mass, unit_capacitor}) + "\n" + more;
}

SolverSummary simulated_to(double stop, const std::string& yaml) {
  return simulate(compiled(yaml), {}, [](double, std::span<const double>) {}, {.stop = stop});
}

std::vector<std::string> warnings_to(double stop, const std::string& yaml) {
  const std::vector<std::string> codes = codes_of(simulated_to(stop, yaml).warnings);
  const std::vector<std::string> of_check = codes_of(checked(yaml, stop).findings);
  EXPECT_THAT(codes, testing::IsSubsetOf(of_check));
  return codes;
}

double invalid_at(const std::function<void()>& run) {
  return finding_with(Code::invalid_state, errors_of(run)).time.value();
}

const double first_above_top = 1 - std::sqrt(2e-5);

TEST(Validity, AnExcursionInsideAStepEndsEveryKindOfRun) {
  const System system = compiled(thrown_with("valid: {low: x <= top}"));
  for (const Method method : {Method::dop853, Method::adams, Method::bdf, Method::ida, Method::radau})
    EXPECT_NEAR(invalid_at([&] { check(system, {.stop = 100, .method = method}); }), first_above_top, 1e-4);
  EXPECT_NEAR(invalid_at([&] { Simulation(system, {.stop = 100}).advance(50); }), first_above_top, 1e-4);
  LinearizeOptions later;
  later.time = 50;
  EXPECT_NEAR(invalid_at([&] { linearize(system, later); }), first_above_top, 1e-4);
  double last_row = 0;
  const RowSink sink = [&](double time, std::span<const double> /*unused*/) { last_row = time; };
  EXPECT_NEAR(invalid_at([&] { simulate(system, {}, sink, {.stop = 100}); }), first_above_top, 1e-4);
  EXPECT_DOUBLE_EQ(last_row, 0.9);
  std::vector<bool> has_verdict;
  sweep(system, {{{"top", Variation::List{0.4, 0.6}}}},
        [&](const SweepRow& row) { has_verdict.push_back(row.verdict.has_value()); }, {.run = {.stop = 3}});
  EXPECT_THAT(has_verdict, testing::ElementsAre(false, true));
}

TEST(Validity, FindsANarrowFailureOfAnyForm) {
  const auto time_of = [](const std::string& condition) {
    return invalid_at([&] { simulated_to(100, thrown_with("valid: {ok: '" + condition + "'}")); });
  };
  EXPECT_NEAR(time_of("m.f > -20 or m.f < -20.01"), 21, 1e-4);
  EXPECT_NEAR(time_of("not (m.f <= -20 and m.f >= -20.01)"), 21, 1e-4);
  EXPECT_NEAR(time_of("sin(t / 30) < 0.999999"), 30 * std::asin(0.999999), 1e-4);
  EXPECT_NEAR(time_of("step(m.f + 3)"), 4, 1e-6);
}

TEST(Validity, AllowsForTheSolversErrorAndNoMore) {
  EXPECT_THAT(warnings_to(1000, swinging_with("valid: {ok: c.q >= 0 and c.q <= 2}")), testing::IsEmpty());
  EXPECT_NEAR(invalid_at([] { simulated_to(10, swinging_with("valid: {ok: c.q <= 1.99999}")); }), std::acos(-0.99999),
              1e-3);
}

TEST(Validity, AllowsForAStepThatEndsJustPastItsJump) {
  const std::string rectifier =
      series({"u: {type: Se, effort: 10 * sin(314 * t)}", "d: diode", unit_mass, unit_resistor});
  EXPECT_THAT(warnings_to(0.1, rectifier + "\nvalid: {ok: d.f >= 0 and d.e <= 0}"), testing::IsEmpty());
}

TEST(Validity, DoesNotChangeTheRun) {
  const std::string watched = swinging_with("valid: {ok: c.q >= 0.0 and sin(9 * c.q) < 2}");
  EXPECT_EQ(final_value(compiled(watched), "c.q", {.stop = 30}),
            final_value(compiled(swinging_with("")), "c.q", {.stop = 30}));
  EXPECT_EQ(simulated_to(30, watched).events, 0);
}

TEST(Validity, TestsTheStartAJumpAndASteadyState) {
  EXPECT_EQ(invalid_at([] { simulated_to(1, thrown_with("valid: {ok: top > 0.49999}")); }), 0);
  EXPECT_THAT(warnings_to(1, thrown_with("valid: {ok: 3 * top >= 1.49997 and 3 * top <= 1.49997}")),
              testing::IsEmpty());
  EXPECT_EQ(invalid_at([] { simulated_to(9, thrown_with("valid: {ok: x > 1}")); }), 0);
  const std::string kicked = thrown_with("events: {kick: {when: t > 2, set: {x: 7}}}\nvalid: {ok: x < 5}");
  EXPECT_NEAR(invalid_at([&] { simulated_to(9, kicked); }), 2, 1e-12);
  const std::string charged = series({unit_effort, unit_resistor, unit_capacitor}) + "\nvalid: {ok: c.q < 0.9}";
  LinearizeOptions steady;
  steady.steady = true;
  EXPECT_EQ(invalid_at([&] { linearize(compiled(charged), steady); }), 0);
  EXPECT_EQ(invalid_at([&] { simulated_to(1, charged + "\nsimulation: {from: steady}"); }), 0);
}

TEST(Validity, MayOnlyWarn) {
  EXPECT_THAT(warnings_to(30, swinging_with("valid: {ok: c.q < 1}\nsimulation: {invalid: warn}")),
              testing::ElementsAre("warning invalid-state"));
}

std::string reading(const std::string& beyond, const std::string& value, const std::string& last = "0.4") {
  return thrown_with("tables: {curve: {x: [0, 0.1, " + last + "], y: [0, 1, 4]" + beyond + "}}\noutputs: {y: '" +
                     value + "'}");
}

TEST(TableEnds, AreWarnedOfUnlessTheTableIsOfTimeOrSaysWhatIsBeyond) {
  for (const std::string last : {"0.4", "0.8 * top"}) {
    EXPECT_THAT(warnings_to(1.5, reading("", "curve(x)", last)), testing::ElementsAre("warning out-of-range"));
    for (const std::string value : {"curve(t)", "curve(mod(t - 1, 2))", "if(x < 0.3, curve(x), 0)", "curve(x / 2)"})
      EXPECT_THAT(warnings_to(1.5, reading("", value, last)), testing::IsEmpty()) << value;
    EXPECT_THAT(warnings_to(1.5, reading(", beyond: hold", "curve(x)", last)), testing::IsEmpty());
    EXPECT_NEAR(invalid_at([&] { simulated_to(1, reading(", beyond: error", "curve(t)", last)); }), 0.4, 1e-4);
  }
}

TEST(TableEnds, GoOnAsBeyondSays) {
  for (const std::string last : {"4", "2 * two"}) {
    const auto impulse = [&](const std::string& beyond) {
      const std::string yaml = series({"u: {type: Se, effort: curve(t)}", unit_mass}) +
                               "\nparameters: {two: 2}\ntables: {curve: {x: [1, 2, " + last +
                               "], y: [1, 3, 2], beyond: " + beyond + "}}";
      return final_value(compiled(yaml), "m.f", {.stop = 6});
    };
    EXPECT_NEAR(impulse("hold"), 1 + 7 + 4, 1e-6);
    EXPECT_NEAR(impulse("linear"), 0 + 7 + 3, 1e-6);
    EXPECT_NEAR(impulse("repeat"), 14, 1e-6);
  }
}

TEST(RunWarnings, ComeWithoutAnAudit) {
  EXPECT_THAT(warnings_to(2, series({"u: {type: Se, effort: step(t - 1)}", unit_capacitor})),
              testing::ElementsAre("warning impulse"));
  EXPECT_THAT(warnings_to(2, series({unit_effort, unit_mass, "r: {type: R, resistance: 1, range: {f: [0, 0.5]}}"})),
              testing::ElementsAre("warning out-of-range"));
  EXPECT_THAT(warnings_to(1, thrown_with("events: {stop: {when: x < 1, set: {m.p: 0}}}")),
              testing::ElementsAre("warning ignored"));
  EXPECT_THAT(warnings_to(3, thrown_with("events: {land: {when: x < 0.1, set: {m.p: 1}}}")), testing::IsEmpty());
  const std::string rattling =
      series({moving_mass, "g: {type: Se, effort: 1e4}", "k: {type: contact, stiffness: 1e10}"});
  EXPECT_THAT(warnings_to(0.3, rattling), testing::ElementsAre("warning chatter"));
}

}  // namespace
}  // namespace bondsim::test
