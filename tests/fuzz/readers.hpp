#pragma once

#include <string_view>

namespace bondsim::fuzz {

/// Gives `input` to the reader of that name: model, expression, unit, netlist, csv or matrix.
/// Returns whether the reader took it. Any exception is a fault: the reader threw something other than its refusal,
/// or its result breaks a rule that must hold for every input.
bool feed(std::string_view reader, std::string_view input);

}  // namespace bondsim::fuzz
