#include "core/src/support/text.hpp"
#include "tools/src/linear/study.hpp"
#include "tools/src/output/json_output.hpp"

// Built as text, since a tree of a large model's entries would take many times the memory.
namespace bondsim::cli::linear {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string json_of(double value);
std::string json_of(bool value) { return value ? "true" : "false"; }
std::string json_of(const std::string& text) { return json_string(text); }
std::string json_of(Stability stability) { return json_string(to_string(stability)); }
std::string json_of(std::complex<double> value);
std::string json_of(const NaturalMode& mode);
std::string json_of(const TransferFunction& transfer);
std::string json_of(const Eigen::MatrixXd& matrix);

template <typename Item>
std::string array_of(std::size_t count, const Item& item) {
  std::string text = "[";
  for (std::size_t i = 0; i < count; ++i) text.append(i == 0 ? "" : ",").append(item(i));
  return text += ']';
}

template <typename T>
std::string json_of(const std::vector<T>& items) {
  return array_of(items.size(), [&](std::size_t i) { return json_of(items[i]); });
}

template <typename T>
std::string json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : "null";
}

std::string object_of(const Members& members, std::string_view separator = ",") {
  std::string text = "{";
  for (const auto& [key, value] : members)
    text.append(text.size() == 1 ? "" : separator).append(json_string(key)).append(": ").append(value);
  return text += '}';
}

std::string json_of(double value) {
  if (!std::isfinite(value)) return "null";
  std::string text;
  core::append_exactly(text, value);
  return text;
}

std::string json_of(std::complex<double> value) { return json_of(std::vector{value.real(), value.imag()}); }

std::string json_of(const NaturalMode& mode) {
  return object_of({{"natural_frequency", json_of(mode.natural_frequency)},
                    {"damping_ratio", json_of(mode.damping_ratio)},
                    {"time_constant", json_of(mode.time_constant)},
                    {"pole", json_of(mode.pole)}});
}

Members ratio_members(const TransferFunction& transfer) {
  const bool fits = !transfer.denominator.empty();
  return {{"numerator", fits ? json_of(transfer.numerator) : "null"},
          {"denominator", fits ? json_of(transfer.denominator) : "null"},
          {"zeros", json_of(transfer.zeros)},
          {"gain", json_of(transfer.gain)}};
}

std::string json_of(const TransferFunction& transfer) {
  Members members = ratio_members(transfer);
  const TransferFunction reduced = cancel_common_roots(transfer);
  if (reduced.poles.size() < transfer.poles.size()) {
    Members inner = ratio_members(reduced);
    inner.emplace_back("poles", json_of(reduced.poles));
    members.emplace_back("reduced", object_of(inner));
  }
  return object_of(members);
}

template <typename Matrix>
std::string nested_rows(const Matrix& matrix) {
  return array_of(static_cast<std::size_t>(matrix.rows()), [&](std::size_t i) {
    return array_of(static_cast<std::size_t>(matrix.cols()), [&](std::size_t j) {
      return json_of(matrix.coeff(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)));
    });
  });
}

std::string json_of(const Eigen::MatrixXd& matrix) { return nested_rows(matrix); }

std::string matrix_json(const Sparse& matrix, const Study& study) {
  if (!study.is_large && static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols()) <= 1e7)
    return nested_rows(matrix);
  std::string entries;
  for_each_entry(matrix, [&](std::size_t row, std::size_t column, double value) {
    entries += (entries.empty() ? "[" : ",[") + std::to_string(row) + ',' + std::to_string(column) + ',';
    core::append_exactly(entries, value);
    entries += ']';
  });
  return object_of({{"rows", std::to_string(matrix.rows())},
                    {"columns", std::to_string(matrix.cols())},
                    {"entries", '[' + entries + ']'}});
}

template <typename Member>
std::string each_of(const std::vector<LinearVariable>& variables, Member member) {
  return array_of(variables.size(), [&](std::size_t i) { return json_of(variables[i].*member); });
}

Members point_members(const LinearModel& model) {
  const auto groups = [&](auto member) -> Members {
    return {{"states", each_of(model.states, member)},
            {"inputs", each_of(model.inputs, member)},
            {"outputs", each_of(model.outputs, member)}};
  };
  Members point;
  for (const LinearVariable& output : model.outputs) point.emplace_back(output.name, json_of(output.value));
  Members members = groups(&LinearVariable::name);
  members.insert(members.end(), {{"units", object_of(groups(&LinearVariable::unit))},
                                 {"time", json_of(model.time)},
                                 {"operating_point", object_of(point)},
                                 {"state_values", each_of(model.states, &LinearVariable::value)},
                                 {"input_values", each_of(model.inputs, &LinearVariable::value)},
                                 {"rates", json_of(model.rates)},
                                 {"at_rest", json_of(model.is_at_rest)}});
  return members;
}

std::string port_hamiltonian_json(const Study& study) {
  if (!study.model.port_hamiltonian) return "null";
  Members members;
  for (const auto& [name, matrix] : study.port_hamiltonian_matrices())
    members.emplace_back(name, matrix_json(*matrix, study));
  members.emplace_back("response_error", json_of(study.model.port_hamiltonian->response_error));
  return object_of(members, ",\n  ");
}

std::string discrete_json(const Study& study) {
  if (study.sample_time == 0) return "null";
  return object_of({{"sample_time", json_of(study.sample_time)},
                    {"A", matrix_json(study.discrete_a, study)},
                    {"B", matrix_json(study.discrete_b, study)}});
}

std::string response_json(const Study& study) {
  if (study.response.empty() || study.channel_count() > most_listed_channels) return "null";
  const std::size_t inputs = study.model.inputs.size();
  const auto curves = [&](std::vector<double> BodeCurve::*part) {
    return array_of(study.model.outputs.size(), [&](std::size_t output) {
      return array_of(inputs,
                      [&](std::size_t input) { return json_of(bode_curve(study, output * inputs + input).*part); });
    });
  };
  return object_of({{"omega", json_of(study.frequencies)},
                    {"magnitude", curves(&BodeCurve::magnitudes)},
                    {"phase", curves(&BodeCurve::phases)}},
                   ",\n  ");
}

}  // namespace

void write_json(Destination& destination, const Study& study) {
  const LinearAnalysis& analysis = study.analysis;
  const char* separator = "{";
  const auto member = [&](const std::string& key, const std::string& value) {
    destination.write(std::exchange(separator, ",\n ") + json_string(key) + ": ");
    destination.write(value);
  };
  for (const auto& [key, value] : point_members(study.model)) member(key, value);
  for (const auto& [name, matrix] : study.state_matrices()) member(name, matrix_json(*matrix, study));
  member("poles", json_of(analysis.poles));
  member("modes", json_of(analysis.modes));
  member("stable", analysis.stability ? json_of(analysis.stability == Stability::stable) : "null");
  member("stability", json_of(analysis.stability));
  member("controllable", json_of(analysis.controllable));
  member("observable", json_of(analysis.observable));
  member("dc_gain", json_of(analysis.dc_gain));
  member("transfer", json_of(analysis.transfer));
  member("discrete", discrete_json(study));
  member("frequency_response", response_json(study));
  member("port_hamiltonian", port_hamiltonian_json(study));
  Members left_out;
  for (const auto& [key, reason] : analysis.left_out) left_out.emplace_back(key, json_string(reason));
  if (!study.model.port_hamiltonian)
    left_out.emplace_back("port_hamiltonian", json_string(study.model.no_port_hamiltonian));
  member("left_out", object_of(left_out, ",\n  "));
  member("notes", json_of(study.model.notes));
  destination.write(findings_member(study.warnings) + "}\n");
}

}  // namespace bondsim::cli::linear
