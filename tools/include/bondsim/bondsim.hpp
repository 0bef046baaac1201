#pragma once

// The whole library. Only auditor.hpp and dynamics.hpp bring in Eigen.
#include "bondsim/auditor.hpp"
#include "bondsim/dynamics.hpp"
#include "bondsim/finding.hpp"
#include "bondsim/function.hpp"
#include "bondsim/model.hpp"
#include "bondsim/report.hpp"
#include "bondsim/simulation.hpp"
#include "bondsim/system.hpp"
