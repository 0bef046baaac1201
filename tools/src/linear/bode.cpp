#include <numbers>

#include "core/src/support/text.hpp"
#include "tools/src/linear/study.hpp"
#include "tools/src/output/table_writer.hpp"
#include "tools/src/plot/plot.hpp"

namespace bondsim::cli::linear {

void write_bode_table(Destination& destination, const Study& study) {
  std::vector<std::string> names{"omega", "hertz"};
  std::vector<BodeCurve> curves;
  for (std::size_t channel = 0; channel < study.channel_count(); ++channel) {
    curves.push_back(bode_curve(study, channel));
    for (const std::string kind : {"magnitude", "db", "phase"})
      names.push_back(kind + '(' + study.channel_name(channel) + ')');
  }
  destination.write(csv_header(names) + '\n');
  std::string line;
  for (std::size_t k = 0; k < study.frequencies.size(); ++k) {
    line.clear();
    core::append_exactly(line, study.frequencies[k]);
    core::append_exactly(line += ',', study.frequencies[k] / (2 * std::numbers::pi));
    for (const BodeCurve& curve : curves) {
      for (const double value : {curve.magnitudes[k], decibels(curve.magnitudes[k]), curve.phases[k]})
        core::append_exactly(line += ',', value);
    }
    destination.write(line += '\n');
  }
  destination.close();
}

void write_bode_plot(Destination& destination, const Study& study) {
  constexpr std::size_t most_curves = 8;
  plot::Panel magnitude{{"magnitude", "dB"}};
  plot::Panel phase{{"phase", "°"}};
  std::size_t responding = 0;
  for (std::size_t channel = 0; channel < study.channel_count(); ++channel) {
    BodeCurve curve = bode_curve(study, channel);
    if (std::none_of(curve.magnitudes.begin(), curve.magnitudes.end(), [](double each) { return each > 0; })) continue;
    if (++responding > most_curves) continue;
    for (std::size_t k = 0; k < curve.phases.size(); ++k) {
      if (curve.magnitudes[k] == 0) curve.phases[k] = std::numeric_limits<double>::quiet_NaN();
      curve.magnitudes[k] = decibels(curve.magnitudes[k]);
    }
    magnitude.series.push_back({{study.channel_name(channel), "dB", study.frequencies, std::move(curve.magnitudes)}});
    phase.series.push_back({{"", "°", study.frequencies, std::move(curve.phases)}});
  }
  plot::Figure figure{study.title, {"frequency", "rad/s", plot::Scale::log}, {std::move(magnitude), std::move(phase)}};
  if (responding > most_curves) {
    figure.note = "The first " + std::to_string(most_curves) + " of " + std::to_string(responding) +
                  " responses; choose with --input and --output.";
  } else if (responding < study.channel_count()) {
    figure.note = "Responses that are 0 throughout are left out.";
  }
  destination.write_last(plot::to_svg(figure));
}

}  // namespace bondsim::cli::linear
