#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bondsim::cli {

/// This process among those that MPI started. The module bondsim-mpi.so implements it, so that the program itself
/// neither needs MPI nor spends time on loading it. Only the thread that opened it may use it.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  /// Waits for the other processes to close theirs.
  virtual ~Link() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// The number of processes on this machine.
  [[nodiscard]] virtual std::size_t local_size() const = 0;

  virtual void send(std::size_t to, std::string_view message) = 0;
  [[nodiscard]] virtual bool has_message(std::size_t from) = 0;
  /// Sleeps until there is one.
  virtual std::string receive(std::size_t from) = 0;
};

/// The module's entry point. The caller owns the result.
extern "C" Link* bondsim_open_link();

}  // namespace bondsim::cli
