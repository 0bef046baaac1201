#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "bondsim/data_audit.hpp"
#include "core/src/support/numbers.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Row = std::function<std::vector<double>(double time)>;

/// At uneven times.
Data sampled(const std::vector<std::string>& names, double stop, int intervals, const Row& row_at, double start = 0) {
  Data data{.columns = {{"t"}}};
  for (const std::string& name : names) data.columns.push_back({name});
  for (int i = 0; i <= intervals; ++i) {
    const double jitter = i % intervals == 0 ? 0 : 0.3 * core::scatter(static_cast<std::uint64_t>(i));
    const double time = start + (stop - start) * (i + jitter) / intervals;
    const std::vector<double> row = row_at(time);
    data.columns[0].values.push_back(time);
    for (std::size_t k = 0; k < row.size(); ++k) data.columns[k + 1].values.push_back(row[k]);
  }
  return data;
}

/// m = 2 and k = 8, so that it swings at 2 rad/s.
System oscillator(double damping = 0, const std::string& more = "") {
  return compiled(series({"mass: {type: I, mass: 2}", "spring: {type: C, stiffness: 8, initial: {q: 1}}",
                          "damper: {type: R, damping: " + std::to_string(damping) + "}"}) +
                  more);
}

/// Its position and speed from q = 1.
std::vector<double> swing(double time, double damping = 0) {
  const double decay = damping / 4;
  const double pace = std::sqrt(4 - decay * decay);
  const double sine = std::exp(-decay * time) * std::sin(pace * time) / pace;
  return {std::exp(-decay * time) * std::cos(pace * time) + decay * sine, -4 * sine};
}

const std::vector<std::string> motion{"spring.q", "mass.f"};

std::vector<std::string> codes(const System& system, const Data& data) {
  return codes_of(check_trajectory(system, data).findings);
}

TEST(Trajectory, OfTheClosedFormLeavesNoResidualAtAnySpacing) {
  for (const int intervals : {12, 60, 2000}) {
    const Report report =
        check_trajectory(oscillator(0.4), sampled(motion, 20, intervals, [](double t) { return swing(t, 0.4); }));
    const std::vector<double> end = swing(20, 0.4);
    EXPECT_EQ(report.verdict, Verdict::pass);
    EXPECT_LT(report.energy.relative_residual, 1e-4) << intervals;
    EXPECT_NEAR(report.energy.dissipated, 4 - 4 * end[0] * end[0] - end[1] * end[1], 1e-3);
    EXPECT_EQ(codes_of(report.findings), std::vector<std::string>(intervals == 12 ? 1 : 0, "warning coarse-sampling"));
  }
}

TEST(Trajectory, MeasuresEulersGainHoweverFewRowsAreWritten) {
  // Each of its steps multiplies the energy by 1 + (ωh)².
  constexpr double step = 1e-3;
  for (const int stride : {5, 1000}) {
    Data data{.columns = {{"t"}, {"spring.e"}, {"mass.p"}}};
    std::array<double, 2> x{1, 0};
    for (int i = 0; i <= 10'000; ++i, x = {x[0] + step * x[1] / 2, x[1] - step * 8 * x[0]}) {
      const std::array row{i * step, 8 * x[0], x[1]};
      for (std::size_t k = 0; k < row.size() && i % stride == 0; ++k) data.columns[k].values.push_back(row.at(k));
    }
    const Report report = check_trajectory(oscillator(), data);
    EXPECT_NEAR(report.energy.residual, 4 - 4 * std::pow(1 + 4 * step * step, 10'000), 1e-4);
    EXPECT_THAT(codes_of(report.findings), ElementsAre("error residual-drift"));
  }
}

TEST(Trajectory, FindsAKickAndItsTime) {
  const Report report = check_trajectory(oscillator(), sampled(motion, 10, 200, [](double t) {
                                           const double gain = t > 6 ? 1.1 : 1;
                                           return std::vector{gain * swing(t)[0], gain * swing(t)[1]};
                                         }));
  const Finding spike = finding_with(Code::residual_spike, report.findings);
  EXPECT_NEAR(spike.time.value_or(0), 6.25, 0.3);
  EXPECT_THAT(spike.message, HasSubstr("840 mJ"));
}

TEST(Trajectory, ThatKeepsItsEnergyMustStillMoveAsTheModelDoes) {
  for (const double pace : {0.0, 1.2, -1.0}) {
    EXPECT_THAT(codes(oscillator(), sampled(motion, 10, 500, [&](double t) { return swing(pace * t); })),
                ElementsAre("error poor-fit"))
        << pace;
  }
  // Over 100 swings, this comes to be half a swing out of step.
  EXPECT_THAT(codes(oscillator(), sampled(motion, 314, 1000, [](double t) { return swing(1.005 * t); })), IsEmpty());
}

TEST(Trajectory, ToleratesNoiseAndALateStart) {
  std::uint64_t seed = 0;
  const Row noisy = [&](double t) {
    std::vector<double> row = swing(t, 0.4);
    for (double& value : row) value += 1e-3 * core::scatter(++seed);
    return row;
  };
  EXPECT_EQ(check_trajectory(oscillator(0.4), sampled(motion, 12, 2000, noisy, 2)).verdict, Verdict::pass);
}

TEST(Trajectory, ThatMissesTheWholeMotionIsNotPassed) {
  EXPECT_THAT(codes(oscillator(4), sampled(motion, 100, 5, [](double t) { return swing(t, 4); })),
              ElementsAre("error coarse-sampling"));
}

TEST(Trajectory, AtRestToWithinItsDigitsIsNotCalledDrift) {
  const System hanging = compiled(series({"weight: {type: Se, effort: 1}", "mass: {type: I, mass: 1}",
                                          "spring: {type: C, stiffness: 3}", "damper: {type: R, damping: 1}"}));
  EXPECT_THAT(codes(hanging, sampled(motion, 50, 100,
                                     [](double) {
                                       return std::vector{0.333333, 0.0};
                                     })),
              Not(Contains("error residual-drift")));
}

TEST(Trajectory, FindsStatesFromNonlinearAndCoupledCoVariables) {
  // With e = q³ and f = e, q = 1/√(1 + 2t).
  const System cubic = compiled(parallel({"spring: {type: C, effort: q^3}", "leak: {type: R, resistance: 1}"}));
  const Report report = check_trajectory(
      cubic, sampled({"spring.e"}, 4, 100, [](double t) { return std::vector{std::pow(1 + 2 * t, -1.5)}; }));
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_NEAR(report.energy.dissipated, 0.25 * (1 - 1.0 / 81), 1e-5);

  // Equal currents in both windings see the inductance 2 + 1.
  const System coupled = compiled(
      "elements:\n  core: {type: I, ports: [a, b], inductance: [[2, 1], [1, 2]]}\n  ja: 1\n  jb: 1\n"
      "  ra: {type: R, resistance: 3}\n  rb: {type: R, resistance: 3}\nbonds:\n  - ja -> core.a, ra\n  - jb -> core.b, "
      "rb\n");
  const Report windings = check_trajectory(
      coupled, sampled({"core.a.f", "core.b.f"}, 2, 100, [](double t) { return std::vector(2, std::exp(-t)); }));
  EXPECT_THAT(windings.findings, IsEmpty());
  EXPECT_NEAR(windings.energy.dissipated, 3 * (1 - std::exp(-4)), 1e-5);
}

TEST(Trajectory, TakesOutputsAndUnitsAndChecksSpareColumns) {
  const System system = oscillator(0, "outputs: {x: 1 + spring.q / 2, v: mass.f, E: mass.energy}\n");
  const Data data = sampled({"X [mm]", "v", "E", "remark"}, 5, 100, [](double t) {
    return std::vector{1000 + 500 * swing(t)[0], swing(t)[1], 2 * std::pow(swing(t)[1], 2), 0.0};
  });
  const Report report = check_trajectory(system, data);
  EXPECT_LT(report.energy.relative_residual, 1e-5);
  EXPECT_THAT(finding_with(Code::poor_fit, report.findings).message, HasSubstr("'E'"));
  EXPECT_THAT(finding_with(Code::unused_column, report.findings).message, HasSubstr("'remark'"));
}

TEST(Trajectory, FollowsADiode) {
  const System system = compiled(series(
      {"mass: {type: I, mass: 2}", "spring: {type: C, stiffness: 8, initial: {q: -1}}", "ratchet: {type: diode}"}));
  const auto released = [](double until) {
    return sampled(motion, 3, 60, [=](double t) {
      return std::vector{-swing(std::min(t, until))[0], -swing(std::min(t, until))[1]};
    });
  };
  EXPECT_THAT(codes(system, released(std::acos(0))), IsEmpty());
  EXPECT_EQ(check_trajectory(system, released(3)).verdict, Verdict::fail);
}

TEST(Trajectory, FollowsAnEventAndAnInput) {
  const System ball = compiled(series({"weight: {type: Se, effort: -g}", "ball: {type: I, mass: 1}"}) +
                               "signals:\n  g: {input: 0}\n  height: {rate: ball.f, initial: 1}\n"
                               "events:\n  bounce: {when: height < 0, set: {ball.p: -0.5 * ball.p}}\n");
  // Under g = 2 it lands at t = 1 with the speed 2.
  const auto bouncing = [](double speed) {
    return sampled({"height", "ball.f", "g"}, 1.9, 50, [=](double t) {
      return t < 1 ? std::vector{1 - t * t, -2 * t, 2.0}
                   : std::vector{(speed - (t - 1)) * (t - 1), speed - 2 * (t - 1), 2.0};
    });
  };
  const Report report = check_trajectory(ball, bouncing(1));
  EXPECT_THAT(codes_of(report.findings), IsEmpty());
  EXPECT_NEAR(report.energy.dissipated, 1.5, 1e-5);
  EXPECT_THAT(codes(ball, bouncing(1.5)), Contains("error residual-spike"));
}

TEST(Trajectory, StillConvictsAnActiveElement) {
  EXPECT_THAT(codes(oscillator(-0.1), sampled(motion, 5, 100, [](double t) { return swing(t, -0.1); })),
              Contains("error active-element"));
}

TEST(Trajectory, DoesNotBlameTheRowsForAHiddenSource) {
  // With f = e and the stiffness 1 + t, q = exp(−t − t²/2).
  const System pumped = compiled(parallel({"spring: {type: C, stiffness: 1 + t}", "leak: {type: R, resistance: 1}"}));
  const Data data = sampled({"spring.q"}, 2, 50, [](double t) { return std::vector{std::exp(-t - t * t / 2)}; });
  const Report report = check_trajectory(pumped, data);
  EXPECT_THAT(codes_of(report.findings), Contains("error hidden-source"));
  EXPECT_THAT(described(report.findings), Not(HasSubstr("other program")));
}

TEST(Trajectory, NamesTheMissingColumns) {
  const Data data = sampled({"spring.q", "mas.p"}, 1, 10, [](double t) { return swing(t); });
  EXPECT_THAT(described(errors_of([&] { check_trajectory(oscillator(), data); })),
              AllOf(HasSubstr("'mass.p' (or 'mass.f')"), HasSubstr("'mas.p'"), Not(HasSubstr("spring"))));
}

TEST(Trajectory, AcceptsWhatSimulateWrites) {
  for (const char* name : {"dc_motor", "diode_bridge", "draining_tank", "geared_drive", "heat_sink", "slider_crank"}) {
    const System system = compile(load_model(std::string(BONDSIM_SOURCE_DIR "/models/") + name + ".yaml"));
    Data data{.columns = {{"t"}}};
    for (const Output& output : system.outputs()) data.columns.push_back({output.name});
    const RowSink keep = [&](double time, std::span<const double> values) {
      data.columns[0].values.push_back(time);
      for (std::size_t i = 0; i < values.size(); ++i) data.columns[i + 1].values.push_back(values[i]);
    };
    simulate(system, system.outputs(), keep, {.points = 301});
    EXPECT_THAT(codes(system, data), IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace bondsim::test
