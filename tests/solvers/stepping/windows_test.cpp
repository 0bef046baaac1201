#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

/// c.q is sin t. Each of `windows` is true within w of a.
std::string oscillator_with(double centre, double width, const std::string& more) {
  return "parameters: {a: " + std::to_string(centre) + ", w: " + std::to_string(width) + "}\n" +
         "tables: {notch: {x: [-1, -0.5, 0, 0.5, 1], y: [0.5, 0.5, 0, 0.5, 0.5]}}\n" +
         series({moving_mass, unit_capacitor}) + "\n" + more;
}

const std::array<std::string, 6> windows{
    "abs(c.q - a) < w",         "max(c.q - a, a - c.q) < w", "min(abs(c.q - a), 2 * w) < w",
    "abs(max(c.q, 0) - a) < w", "notch(c.q - a) < w",        "sqrt((c.q - a)^2) < w"};
constexpr std::array<std::pair<double, double>, 4> centres_and_widths{
    {{0.3, 1e-2}, {0.22, 1e-2}, {0.42, 1e-2}, {0.79, 1e-6}}};

TEST(Windows, AreEnteredAtEveryPassage) {
  for (const std::string& window : windows) {
    for (const auto& [a, w] : centres_and_widths) {
      const System system = compiled(oscillator_with(a, w, "signals: {n: {rate: '" + window + "'}}"));
      const double inside = 10 * (std::asin(a + w) - std::asin(a - w));
      for (const Method method : {Method::dop853, Method::radau}) {
        EXPECT_NEAR(final_value(system, "n", {.stop = 10 * std::numbers::pi, .method = method}), inside, 1e-3 * inside)
            << window << " at " << a;
      }
    }
  }
}

TEST(Windows, EndARunThatIsNotValidInThem) {
  for (const std::string& window : windows) {
    for (const auto& [a, w] : std::span(centres_and_widths).first(3)) {
      const System system = compiled(oscillator_with(a, w, "valid: {ok: 't < 7.9 or not (" + window + ")'}"));
      const std::vector<Finding> errors = errors_of([&] { final_value(system, "c.q", {.stop = 11}); });
      EXPECT_NEAR(finding_with(Code::invalid_state, errors).time.value(), 3 * std::numbers::pi - std::asin(a + w), 1e-5)
          << window << " at " << a;
    }
  }
}

/// The current is C cos t, with a lag of C.
std::string small_capacitor(const std::string& capacitance) {
  return series({"u: {type: Se, effort: sin(t)}", unit_resistor, "c: {type: C, capacitance: " + capacitance + "}"});
}

TEST(StiffFlows, FireAnEventOnceForEachCrossing) {
  for (const std::string capacitance : {"1e-4", "1e-7"}) {
    const System system = compiled(small_capacitor(capacitance) +
                                   "\nsignals: {n: {rate: 0}}\nevents: {reversed: {when: c.f < 0, set: {n: n + 1}}}");
    for (const Method method : {Method::automatic, Method::radau, Method::bdf, Method::ida})
      EXPECT_EQ(final_value(system, "n", {.stop = 20 * std::numbers::pi, .method = method}), 10) << capacitance;
  }
}

TEST(StiffFlows, FireAnEventOnceThoughSamplesRestartTheSolver) {
  const System system = compiled(small_capacitor("2.3e-5") +
                                 "\nsignals: {n: {rate: 0}, held: {value: c.e, every: 0.003}}"
                                 "\nevents: {reversed: {when: c.f < 0, set: {n: n + 1}}}");
  EXPECT_EQ(final_value(system, "n", {.stop = 2 * std::numbers::pi, .method = Method::radau}), 1);
}

/// The capacitor is too small to load the diode, so its current is C e′, with e′ = u′ / (1 + R g) for the diode's slope
/// g.
TEST(StiffFlows, AreAccurateWithinLongSteps) {
  const System system = compiled(R"yaml(
elements:
  u: {type: Se, effort: 2 + sin(t)}
  j: 1
  r: {type: R, resistance: 1000}
  node: 0
  d: {type: R, flow: 1e-14 * (exp(e / 0.025) - 1)}
  c: {type: C, capacitance: 1e-10}
bonds:
  - u -> j -> r, node
  - node -> d, c
)yaml");
  double worst = 0;
  const auto compare = [&](double t, std::span<const double> row) {
    const double exact = 1e-10 * std::cos(t) / (1 + 1000 * 1e-14 * std::exp(row[0] / 0.025) / 0.025);
    if (t > 0) worst = std::max(worst, std::abs(row[1] - exact));
  };
  simulate(system, {{"e", system.variable("c.e")}, {"f", system.variable("c.f")}}, compare,
           {.stop = 20, .method = Method::radau});
  // The peak is 3e-12.
  EXPECT_LT(worst, 1e-15);
}

}  // namespace
}  // namespace bondsim::test
