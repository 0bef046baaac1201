#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace bondsim::cli {

/// The rows of an unfinished sweep, in a file that outlasts the process: a stamp, the head, then a row a line.
/// It is locked during this object's life, and removed if it holds no rows then. Failures throw ProgramError.
class Journal {
 public:
  using Reader = std::function<bool(std::string_view row)>;

  /// Opens the file, or makes it. One that holds rows is refused, unless `may_resume` is set and the stamps agree.
  Journal(std::filesystem::path path, const std::string& stamp, const std::string& head, bool may_resume);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Gives out the rows in order. Cuts the file at one that is torn, or that `reader` does not accept.
  void read(const Reader& reader);
  void add(std::string_view row);
  /// From here on, the rows that were added survive the end of the process.
  void flush();
  /// The rows are no longer needed.
  void release() { has_rows_ = false; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void lock();
  void require_same_sweep(const std::string& found, const std::string& stamp, bool may_resume) const;
  void write_line(std::string_view text);
  void cut(std::uintmax_t size);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool has_rows_ = false;
};

}  // namespace bondsim::cli
