#pragma once

#include <list>

#include "core/src/system/schedule.hpp"

namespace bondsim::core {

/// A time, known ahead, at which a step must end.
struct TimeEvent {
  double time;
  /// A relation changes or a sample is due. Otherwise it is a breakpoint, such as the peak of a pulse, which error
  /// control could step over.
  bool is_jump;
};

/// Finds the next time event of a context. What it keeps between calls only saves searching again.
class TimeEvents {
 public:
  explicit TimeEvents(Context& context);

  /// The first one after `from`; `limit` at the latest.
  TimeEvent next(double from, double limit);

 private:
  /// A function of time, and where its test was last found to change.
  struct Search {
    TimeFunction function;
    double outcome = not_a_number;
    TimeFunction::Change change{-infinity, false};
  };
  /// The crests and zeros of a wave of constant frequency are evenly spaced, so only the first is searched for.
  struct Breakpoints {
    Search search;
    std::optional<TimeFunction> frequency{};  ///< Of such a wave.
    double first = not_a_number;
    double spacing = 0;
  };

  /// The first after `past`, if that is before `limit`.
  double next_breakpoint(Breakpoints& breakpoints, double past, double limit);

  Context& context_;
  std::list<Collapsed> breakpoint_laws_;
  std::vector<Breakpoints> breakpoints_;
  std::map<std::shared_ptr<const CompiledMode>, std::vector<Search>> relations_;
};

}  // namespace bondsim::core
