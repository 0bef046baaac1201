#include "bondsim/sweep.hpp"

#include <algorithm>

#include "core/src/support/numbers.hpp"
#include "core/src/system/system_data.hpp"
#include "solvers/src/check.hpp"
#include "solvers/src/stepping/run_settings.hpp"
#include "solvers/src/sweep/cores.hpp"
#include "solvers/src/sweep/row_pool.hpp"

namespace bondsim {
namespace {

using Values = std::map<std::string, double>;

/// Works out any row of a sweep, on any thread.
class RowRunner {
 public:
  RowRunner(const System& system, const SweepPlan& plan, std::size_t rows, const SweepOptions& options)
      : plan_(plan), options_(options), compiled_{system} {
    for (const Variation& variation : plan.variations) static_cast<void>(system.parameter(variation.parameter));
    static_cast<void>(solvers::settings_for(*system.data(), options.run));
    for (const std::string& name : options.outputs) columns_.push_back({name, system.variable(name)});
    if (columns_.empty()) columns_ = system.outputs();
    // The model's own values may give another structure than the sweep's, as a damping of 0 does. Fixed rows are
    // tried, as a row must not depend on which others came before it.
    for (const std::size_t row : {std::size_t{0}, rows / 2, rows - 1}) keep_structure_of(row);
  }

  [[nodiscard]] std::size_t column_count() const { return columns_.size(); }

  SweepRow run(std::size_t number, const std::atomic<bool>& is_stopped) const {
    SweepRow row{.number = number,
                 .parameters = parameters_of_row(plan_, number),
                 .outputs = std::vector(columns_.size(), core::not_a_number),
                 .relative_residual = core::not_a_number};
    Options options = options_.run;
    options.log = {};
    options.history = false;
    options.progress = [&](const Progress& /*unused*/) { return !is_stopped.load(std::memory_order_relaxed); };
    try {
      fill(row, system_for(named(row.parameters)), options);
    } catch (const Error& error) {
      row.findings = error.findings();
    }
    return row;
  }

 private:
  [[nodiscard]] Values named(const std::vector<double>& parameters) const {
    Values values;
    for (std::size_t i = 0; i < parameters.size(); ++i) values[plan_.variations[i].parameter] = parameters[i];
    return values;
  }

  [[nodiscard]] System system_for(const Values& values) const {
    for (const System& known : compiled_) {
      if (std::optional<System> system = known.data()->with_same_structure(values)) return std::move(*system);
    }
    return compiled_.front().with_parameters(values);
  }

  void keep_structure_of(std::size_t row) {
    try {
      const System system = system_for(named(parameters_of_row(plan_, row)));
      const auto is_same = [&](const System& known) { return known.shares_structure_with(system); };
      if (std::ranges::none_of(compiled_, is_same)) compiled_.push_back(system);
    } catch (const Error&) {
      // The row will report it.
    }
  }

  /// The columns that a system has, and the place of each in a row.
  [[nodiscard]] std::pair<std::vector<Output>, std::vector<std::size_t>> columns_in(const System& system) const {
    const bool is_same = system.shares_structure_with(compiled_.front());
    std::map<std::string, Variable> outputs;
    if (!is_same) {
      for (const Output& output : system.outputs()) outputs[output.name] = output.variable;
    }
    std::vector<Output> columns;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string& name = columns_[i].name;
      if (is_same) {
        columns.push_back(columns_[i]);
      } else if (!options_.outputs.empty()) {
        columns.push_back({name, system.variable(name)});
      } else if (const auto found = outputs.find(name); found != outputs.end()) {
        columns.push_back({name, found->second});
      }
      places.resize(columns.size(), i);
    }
    return {std::move(columns), std::move(places)};
  }

  void fill(SweepRow& row, const System& system, const Options& options) const {
    const auto [columns, places] = columns_in(system);
    solvers::Checked checked = solvers::check_with_final_values(system, columns, options);
    for (std::size_t i = 0; i < places.size(); ++i) row.outputs[places[i]] = checked.final_values[i];
    row.verdict = checked.report.verdict;
    row.relative_residual = checked.report.energy.relative_residual;
    row.findings = std::move(checked.report.findings);
  }

  const SweepPlan& plan_;
  const SweepOptions& options_;
  std::vector<System> compiled_;  ///< The caller's system, then others that differ in structure.
  std::vector<Output> columns_;
};

/// How many rows may wait behind a slow one.
std::size_t window_for(std::size_t threads, std::size_t columns) {
  constexpr std::size_t numbers_kept = 4'000'000;
  return std::clamp(numbers_kept / (columns + 1), 4 * threads, 4096 + 64 * threads);
}

}  // namespace

void sweep(const System& system, const SweepPlan& plan, const std::function<void(const SweepRow&)>& sink,
           const SweepOptions& options) {
  const std::size_t rows = count_rows(plan);
  const RowRunner runner(system, plan, rows, options);
  if (options.first_row >= rows) return;

  const auto next = [&, row = options.first_row]() mutable {
    while (row < rows && options.selection && !options.selection(row)) ++row;
    return row < rows ? std::optional(row++) : std::nullopt;
  };
  const std::size_t threads = std::min({options.threads > 0 ? options.threads : solvers::usable_cores(),
                                        solvers::threads_within_memory_limit(), rows - options.first_row});
  solvers::RowPool pool({next, std::bind_front(&RowRunner::run, &runner)}, threads,
                        window_for(threads, runner.column_count()));
  while (const std::optional<std::vector<SweepRow>> ready = pool.take()) {
    for (const SweepRow& row : *ready) sink(row);
    if (options.progress && !options.progress())
      throw Error(Finding{.code = Code::interrupted, .message = "the sweep was stopped"});
  }
}

}  // namespace bondsim
