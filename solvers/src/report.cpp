#include "bondsim/report.hpp"

namespace bondsim {

std::string_view to_string(Origin origin) {
  return origin == Origin::solver ? "solver" : origin == Origin::trajectory ? "trajectory" : "channels";
}

std::string_view to_string(Boundary boundary) {
  return boundary == Boundary::closed ? "closed" : boundary == Boundary::open ? "open" : "interface";
}

std::string_view to_string(Verdict verdict) { return verdict == Verdict::pass ? "pass" : "fail"; }

std::string_view to_string(Passivity passivity) {
  return passivity == Passivity::proved ? "proved" : passivity == Passivity::refuted ? "refuted" : "observed";
}

}  // namespace bondsim
