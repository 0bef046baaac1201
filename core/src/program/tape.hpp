#pragma once

#include <atomic>
#include <exception>

#include "core/src/expression/operations.hpp"
#include "core/src/program/rows.hpp"

namespace bondsim::core {

class MachineCode;

/// Straight-line code for a register machine, whose registers are the slots of the workspace. It does the work that has
/// too few copies to gain from arrays. Each slot is written by one step at most.
class Tape {
 public:
  struct Addend {
    Slot slot;
    double weight;
  };
  enum class Code : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    negate,
    abs,
    sqrt,
    sin_and_cos,  ///< The cosine goes to slot `b`.
    other,
    row,     ///< It has `b` addends, from the `a`th on.
    target,  ///< A row whose result is a place among the targets.
    call,    ///< The `a`th, with its room at slot `b`.
    stop,    ///< Unless `a` is at most 0.
  };
  struct Step {
    Code code = Code::other;
    Op op = Op::literal;
    Slot result = 0;
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t c = 0;
    decltype(Operation::value) value = nullptr;
  };

  /// Assembling a step costs about as much as interpreting it some hundreds of times.
  static constexpr std::uint32_t runs_before_assembly = 1000;

  Tape();
  Tape(Tape&& other) noexcept;
  Tape& operator=(Tape&& other) noexcept;
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  void add_operation(Op op, std::array<Slot, 3> operands, Slot result);
  void add_row(std::span<const Addend> addends, Slot result);
  void add_target(std::span<const Addend> addends, Slot target);
  /// The arguments are passed in the slots from `room` on.
  void add_call(std::shared_ptr<const Function> function, std::vector<Slot> arguments, Slot room, Slot result);
  /// A NaN stops the tape too.
  void add_stop_if_positive(Slot slot);
  void append(const Tape& other);
  /// Makes one step of the sine and the cosine of an angle.
  void pair_sines();

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  [[nodiscard]] std::span<const Addend> addends() const { return addends_; }

  /// Interprets the steps, until they have run often enough to pay for machine code. That gives the same bits, so
  /// threads can share a tape. No step may be added after the first run. False if it has stopped early.
  bool run(double* values, double* targets) const {
    const Entry entry = assembly_->entry.load(std::memory_order_acquire);
    if (entry == nullptr) return count_and_interpret(values, targets);
    std::exception_ptr failure;
    const bool has_ended = entry(values, targets, addends_.data(), &failure);
    if (failure) std::rethrow_exception(failure);
    return has_ended;
  }
  bool interpret(std::span<const Step> steps, double* values, double* targets) const;
  void run_perturbed(double* values, RandomRounding& rounding) const;
  [[nodiscard]] bool is_assembled() const { return assembly_->entry != nullptr; }

  // What both the interpreter and machine code call.
  struct BoundCall {
    std::shared_ptr<const Function> function;
    std::vector<Slot> arguments;

    double operator()(double* values, Slot room) const;
  };
  [[nodiscard]] std::span<const BoundCall> calls() const { return calls_; }
  static void sin_and_cos(double angle, double* sine, double* cosine);

  /// Machine code has no unwind tables, so it hands back what a function throws.
  using Entry = bool (*)(double* values, double* targets, const Addend* addends, std::exception_ptr* failure);

 private:
  struct Assembly {
    std::atomic<Entry> entry = nullptr;
    std::atomic<std::uint32_t> runs = 0;
    std::unique_ptr<MachineCode> code;
  };

  bool count_and_interpret(double* values, double* targets) const;

  std::vector<Step> steps_;
  std::vector<Addend> addends_;
  std::vector<BoundCall> calls_;
  std::unique_ptr<Assembly> assembly_;
};

}  // namespace bondsim::core
