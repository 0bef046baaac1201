#include <algorithm>
#include <numbers>

#include "core/src/diagnostics/wording.hpp"
#include "graph/src/spice/circuit.hpp"

namespace bondsim::spice {
namespace {

using core::in_quotes;

/// The values after a word such as PULSE.
class Waveform {
 public:
  Waveform(CardReader& card, Circuit& circuit)
      : card_(card), circuit_(circuit), shape_(card.word("a waveform")), values_(card.values()) {}

  Formula read(const std::string& source) {
    if (shape_.key() == "pulse") return pulse();
    if (shape_.key() == "exp") return exponential();
    if (shape_.key() == "pwl") return piecewise_linear(source);
    return sine();
  }

 private:
  void expect_at_most(std::size_t most) {
    if (values_.size() < 2 || values_.size() > most)
      refuse(shape_.place, in_quotes(shape_.text) + " takes 2 to " + std::to_string(most) + " values", Code::syntax);
    values_.resize(most);
  }

  [[nodiscard]] const Transient& transient() const {
    if (!circuit_.transient)
      refuse(shape_.place, "this " + shape_.text + " takes a default from .tran, and there is none; add one");
    return *circuit_.transient;
  }

  /// ngspice takes a value of 0 for one that is left out.
  [[nodiscard]] bool is_given(std::size_t at) const { return values_[at].value() != 0; }

  [[nodiscard]] Formula duration(std::size_t at) const {
    if (values_[at].value() < 0)
      refuse(shape_.place, "the durations of " + in_quotes(shape_.text) + " cannot be negative");
    return is_given(at) ? values_[at] : transient().step;
  }

  [[nodiscard]] Formula since(const Formula& delay) const {
    return delay.is(0) ? time_ : call("max", {time_ - delay, 0});
  }

  Formula ramp(const Formula& x, const Formula& length) {
    circuit_.functions["ramp(x, length)"] = "clamp(x / length, 0, 1)";
    return call("ramp", {x, length});
  }

  /// The time into the period. The end of one period still belongs to it.
  Formula cycle(const Formula& x, const Formula& period) {
    circuit_.functions["cycle(x, period)"] = "x - period * max(0, -floor(-x / period) - 1)";
    return call("cycle", {x, period});
  }

  Formula pulse() {
    expect_at_most(8);
    const Formula delayed = time_ - values_[2];
    // A width or a period of TSTOP ends within the run only after a negative delay.
    for (const std::size_t at : {5U, 6U}) {
      if (values_[2].value() < 0 && !is_given(at)) values_[at] = transient().stop;
    }
    const Formula x = is_given(6) ? cycle(delayed, duration(6)) : delayed;
    Formula shape;
    if (is_given(5)) {
      circuit_.functions["pulse(x, rise, width, fall)"] =
          "clamp(min(x / rise, (rise + width + fall - x) / fall), 0, 1)";
      shape = call("pulse", {x, duration(3), duration(5), duration(4)});
    } else {
      shape = ramp(x, duration(3));
    }
    if (is_given(6) && values_[7].value() > 0) shape = shape * call("step", {values_[7] * values_[6] - delayed});
    return values_[0] + (values_[1] - values_[0]) * shape;
  }

  Formula sine() {
    expect_at_most(6);
    const Formula pi("pi", std::numbers::pi);
    const Formula x = since(values_[3]);
    const Formula frequency = is_given(2) ? values_[2] : 1 / transient().stop;
    const Formula decay = values_[4].is(0) ? 1 : call("exp", {-values_[4] * x});
    const Formula phase = values_[5].is(0) ? 0 : values_[5] * pi / 180;
    return values_[0] + values_[1] * decay * call("sin", {2 * pi * frequency * x + phase});
  }

  Formula exponential() {
    expect_at_most(6);
    const Formula rises = duration(2);
    const Formula falls = is_given(4) ? values_[4] : rises + transient().step;
    if (falls.value() < rises.value())
      refuse(shape_.place, "the second delay of EXP counts from 0, so it cannot be the shorter");
    return values_[0] + (values_[1] - values_[0]) *
                            (call("exp", {-since(falls) / duration(5)}) - call("exp", {-since(rises) / duration(3)}));
  }

  Formula piecewise_linear(const std::string& source) {
    if (values_.empty() || values_.size() % 2 != 0)
      refuse(shape_.place, "PWL takes pairs of a time and a value", Code::syntax);
    bool fits_table = std::all_of(values_.begin(), values_.end(), [](const Formula& x) { return x.is_number(); });
    for (std::size_t at = 2; at < values_.size(); at += 2) {
      if (values_[at].value() < values_[at - 2].value())
        refuse(shape_.place, "the times of PWL must not fall, as they do at " + values_[at].text());
      fits_table = fits_table && values_[at].value() > values_[at - 2].value();
    }
    const Formula x = table_time();
    return fits_table && values_.size() > 4 ? call(add_table(source), {x}) : segments(x);
  }

  /// After td= and r=.
  Formula table_time() {
    Formula x = time_;
    std::optional<Formula> again;
    while (!card_.at_end() && is_among(card_.peek().key(), "td r")) {
      const bool is_delay = card_.word("td or r").key() == "td";
      card_.take("=");
      const Formula value = card_.value("a time");
      if (is_delay) x = time_ - value;
      if (!is_delay && value.value() != -1) again = value;
    }
    if (!again) return x;
    for (std::size_t at = 0; at + 2 < values_.size(); at += 2) {
      if (values_[at].value() == again->value())
        return *again + cycle(x - *again, values_[values_.size() - 2] - *again);
    }
    refuse(shape_.place, "r= must be one of the times of this PWL, and not the last");
  }

  std::string add_table(const std::string& source) {
    std::array<std::string, 2> lists;
    for (std::size_t at = 0; at < values_.size(); ++at) lists.at(at % 2) += (at < 2 ? "" : ", ") + values_[at].text();
    circuit_.tables.push_back({circuit_.value_names.claim(source + "_points"),
                               "{x: [" + lists[0] + "], y: [" + lists[1] + "]}", shape_.place});
    return circuit_.tables.back().name;
  }

  Formula segments(const Formula& x) {
    constexpr std::size_t most_points = 1000;
    if (values_.size() > 2 * most_points) {
      refuse(shape_.place,
             "a PWL with parameters or repeated times is limited to " + std::to_string(most_points) + " points",
             Code::limit);
    }
    Formula sum = values_[1];
    for (std::size_t at = 2; at < values_.size(); at += 2) {
      const Formula length = values_[at] - values_[at - 2];
      const Formula passed = x - values_[at - 2];
      sum = sum + (values_[at + 1] - values_[at - 1]) *
                      (length.value() > 0 ? ramp(passed, length) : relation(passed, ">", 0, false));
    }
    return sum;
  }

  CardReader& card_;
  Circuit& circuit_;
  const Word& shape_;
  std::vector<Formula> values_;
  Formula time_ = Formula::variable("t");
};

}  // namespace

Formula read_waveform(CardReader& card, const std::string& name, Circuit& circuit) {
  const bool leads = card.sees_value() && !is_among(card.peek().key(), "dc ac");
  const std::optional<Formula> leading = leads ? std::optional(card.value("a value")) : std::nullopt;
  Formula level = 0;
  std::optional<Formula> waveform;
  while (!card.at_end()) {
    if (card.take("dc")) {
      if (card.take("=") || card.sees_value()) level = card.value("a value");
    } else if (card.take("ac")) {
      card.take("=");
      card.values();
    } else if (!waveform && is_among(card.peek().key(), "sin sine pulse exp pwl")) {
      waveform = Waveform(card, circuit).read(name);
    } else if (card.sees_word()) {
      refuse_unsupported(card.peek().place, in_quotes(card.peek().text) + " on " + in_quotes(card.name().text),
                         "a source takes DC, and one of SIN, PULSE, PWL and EXP");
    } else {
      break;
    }
  }
  // The operating point of a transient takes the waveform at 0, too. As in ngspice, `2 DC 3` is 2.
  return waveform.value_or(leading.value_or(level));
}

}  // namespace bondsim::spice
