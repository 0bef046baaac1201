#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace bondsim::cli {

/// Where a result goes, through a buffer. A regular file is written beside its place, and replaced only by finish();
/// standard output, a pipe or a device gets the text as it comes. Every failure throws ProgramError.
class Destination {
 public:
  /// Empty or "-" is standard output.
  explicit Destination(const std::filesystem::path& path = {});
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  void write(std::string_view text);
  /// Passes on what the buffer holds.
  void flush();
  void finish();

  [[nodiscard]] bool is_standard_output() const;
  [[nodiscard]] bool is_terminal() const { return is_terminal_; }
  /// Whether text stays where it went, even if finish() never comes.
  [[nodiscard]] bool is_stream() const { return temporary_.empty(); }

 private:
  void open(const std::filesystem::path& path);
  void open_temporary(const std::filesystem::path& path, mode_t permissions);
  [[noreturn]] void fail() const;

  std::string name_ = "standard output";
  int descriptor_;
  bool owns_descriptor_ = false;
  bool is_terminal_ = false;
  std::string temporary_;
  std::filesystem::path target_;
  std::string buffer_;
};

/// Whether an earlier Destination has sent anything there, after which no second result may follow.
bool has_written_to_standard_output();

}  // namespace bondsim::cli
