#pragma once

#include "core/src/program/tape.hpp"

namespace bondsim::core {

/// A tape as instructions of the processor, in memory of its own.
class MachineCode {
 public:
  MachineCode() = default;
  MachineCode(const MachineCode&) = delete;
  MachineCode(MachineCode&&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  MachineCode& operator=(MachineCode&&) = delete;
  virtual ~MachineCode() = default;

  [[nodiscard]] virtual Tape::Entry entry() const = 0;
};

/// Leaves `code` empty if the system gives no executable memory. The function's own address is null where it has not
/// been linked: in a build without AsmJit, and in a shared library.
extern "C" __attribute__((weak, visibility("hidden"))) void bondsim_assemble(const Tape& tape,
                                                                             std::unique_ptr<MachineCode>& code);

}  // namespace bondsim::core
