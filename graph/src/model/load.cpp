#include "graph/src/model/load.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "graph/src/document/yaml_reader.hpp"
#include "graph/src/model/model_data.hpp"

namespace bondsim {

Model graph::read_model(Source source) {
  auto data = std::make_shared<ModelData>();
  data->document = read_yaml(std::move(source));
  return Model(std::move(data));
}

Model load_model(const std::filesystem::path& file) {
  const std::string extension = core::lower_case(file.extension().string());
  if (extension == ".cir" || extension == ".sp") {
    throw Error(
        Finding{.message = "SPICE netlists are not available in this version of bondsim", .location = {file.string()}});
  }
  return graph::read_model(graph::Source::read(file));
}

Model parse_model(std::string_view yaml, const std::filesystem::path& file) {
  // One byte over the limit is enough to be refused.
  return graph::read_model({std::string(yaml.substr(0, graph::Source::largest_size + 1)), file});
}

}  // namespace bondsim
