#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "tests/oracle/random_graph.hpp"

namespace bondsim::oracle {

/// The base of tests that run once for each family of random graphs.
using FamilyTest = testing::TestWithParam<Family>;

inline std::string family_name(const testing::TestParamInfo<Family>& info) { return std::string(info.param.name); }

inline std::ostream& operator<<(std::ostream& out, const Family& family) { return out << family.name; }

}  // namespace bondsim::oracle
