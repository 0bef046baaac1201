#pragma once

#include <string>
#include <vector>

namespace bondsim {

/// A component of the standard library.
struct LibraryComponent {
  /// A junction of the component, to which a model may bond.
  struct Port {
    std::string name;
    std::string junction;  ///< "0", whose bonds share an effort, or "1", whose bonds share a flow.
    std::string domain;    ///< Empty where it suits several.
  };
  /// A value that an instance may set.
  struct Parameter {
    std::string name;
    std::string value;  ///< The default, as a model would write it; empty where there is none.
    std::string description;
  };

  std::string name;
  std::string part;  ///< What a model includes to have it, such as "std/thermal".
  std::string description;
  std::vector<Port> ports;
  std::vector<Parameter> parameters;
};

/// Every component of the standard library, part by part.
std::vector<LibraryComponent> standard_library();

}  // namespace bondsim
