#include "tools/mpi/link.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

// MPI's default error handler ends the whole job, so no result needs a test.
namespace bondsim::cli {
namespace {

constexpr int tag = 0;

/// MPI's own waits spin, which would take a core from the runs.
template <typename Test>
void sleep_until(const Test& is_done) {
  using namespace std::chrono_literals;
  for (auto pause = 50us; !is_done(); pause = std::min(2 * pause, 2000us)) std::this_thread::sleep_for(pause);
}

std::size_t size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return static_cast<std::size_t>(size);
}

class MpiLink final : public Link {
 public:
  MpiLink() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_);
  }

  ~MpiLink() override {
    MPI_Comm_free(&machine_);
    MPI_Finalize();
  }

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const override { return size_of(MPI_COMM_WORLD); }
  [[nodiscard]] std::size_t local_size() const override { return size_of(machine_); }

  void send(std::size_t to, std::string_view message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, static_cast<int>(to), tag, MPI_COMM_WORLD);
  }

  bool has_message(std::size_t from) override {
    int has_come = 0;
    MPI_Iprobe(static_cast<int>(from), tag, MPI_COMM_WORLD, &has_come, &status_);
    return has_come != 0;
  }

  std::string receive(std::size_t from) override {
    sleep_until([&] { return has_message(from); });
    int length = 0;
    MPI_Get_count(&status_, MPI_CHAR, &length);
    std::string message(static_cast<std::size_t>(length), '\0');
    MPI_Recv(message.data(), length, MPI_CHAR, static_cast<int>(from), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  int rank_ = 0;
  MPI_Comm machine_{};
  MPI_Status status_{};
};

}  // namespace

extern "C" Link* bondsim_open_link() { return new MpiLink; }

}  // namespace bondsim::cli
