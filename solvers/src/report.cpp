#include "bondsim/report.hpp"

namespace bondsim {

std::string_view to_string(Verdict verdict) { return verdict == Verdict::pass ? "pass" : "fail"; }

std::string_view to_string(Passivity passivity) {
  return passivity == Passivity::proved ? "proved" : passivity == Passivity::refuted ? "refuted" : "observed";
}

}  // namespace bondsim
