// Assembles a tape for x86-64 with the System V ABI. It uses only SSE2, which all those processors have.

#ifdef BONDSIM_HAS_ASMJIT

#include "core/src/program/machine_code.hpp"

#include <asmjit/x86.h>

#include <bit>
#include <cstring>

namespace bondsim::core {
namespace {

namespace x86 = asmjit::x86;
namespace memory = asmjit::VirtMem;
using x86::Inst::kIdAddsd;
using x86::Inst::kIdDivsd;
using x86::Inst::kIdMulsd;
using x86::Inst::kIdSubsd;

/// False if the function threw.
bool call_function(const Tape::BoundCall* call, double* values, Slot room, Slot result,
                   std::exception_ptr* failure) noexcept {
  try {
    values[result] = (*call)(values, room);
    return true;
  } catch (...) {
    *failure = std::current_exception();
    return false;
  }
}

/// Every result is stored, since other stages may read it. The latest also stay in registers.
class TapeAssembler final : private asmjit::ErrorHandler {
 public:
  explicit TapeAssembler(const Tape& tape) : tape_(tape) { forget_registers(); }

  /// Code that can stand at any address. Empty on failure.
  std::span<const std::uint8_t> run() {
    if (code_.init(asmjit::Environment::host()) != asmjit::kErrorOk) return {};
    code_.setErrorHandler(this);
    if (code_.attach(&out_) != asmjit::kErrorOk) return {};
    end_ = out_.newLabel();
    // With the return address, five registers align the stack to 16 bytes.
    const std::array saved{values, targets, addends, failure, x86::r15};
    const std::array passed{x86::rdi, x86::rsi, x86::rdx, x86::rcx};
    out_.endbr64();
    for (const x86::Gp& each : saved) out_.push(each);
    for (std::size_t i = 0; i < passed.size(); ++i) out_.mov(saved.at(i), passed.at(i));
    for (const Tape::Step& step : tape_.steps()) assemble(step);
    out_.mov(x86::eax, 1);
    out_.bind(end_);
    std::for_each(saved.rbegin(), saved.rend(), [&](const x86::Gp& each) { out_.pop(each); });
    out_.ret();
    if (has_failed_) return {};
    return {code_.textSection()->data(), code_.textSection()->bufferSize()};
  }

 private:
  static constexpr x86::Gpq values = x86::rbx;
  static constexpr x86::Gpq targets = x86::r12;
  static constexpr x86::Gpq addends = x86::r13;
  static constexpr x86::Gpq failure = x86::r14;
  /// The vector registers below this pass arguments, and hold what one step needs.
  static constexpr std::uint32_t first_kept = 3;
  static constexpr Slot no_slot = std::numeric_limits<Slot>::max();

  void handleError(asmjit::Error /*error*/, const char* /*message*/, asmjit::BaseEmitter* /*origin*/) override {
    has_failed_ = true;
  }

  x86::Mem at(const x86::Gp& base, std::size_t offset) {
    has_failed_ = has_failed_ || offset > std::size_t{std::numeric_limits<std::int32_t>::max()};
    return x86::qword_ptr(base, static_cast<std::int32_t>(offset));
  }
  x86::Mem place(Slot slot) { return at(values, slot * sizeof(double)); }

  void forget_registers() { kept_.fill(no_slot); }

  /// The register that was written longest ago.
  x86::Xmm take_register() {
    latest_ = latest_ + 1 == kept_.size() ? first_kept : latest_ + 1;
    kept_.at(latest_) = no_slot;
    return x86::xmm(latest_);
  }

  asmjit::Operand operand(Slot slot) {
    const auto* found = std::find(kept_.begin(), kept_.end(), slot);
    if (found == kept_.end()) return place(slot);
    return x86::xmm(static_cast<std::uint32_t>(found - kept_.begin()));
  }

  void load(const x86::Xmm& to, Slot slot) {
    const asmjit::Operand from = operand(slot);
    out_.emit(from.isMem() ? x86::Inst::kIdMovsd : x86::Inst::kIdMovaps, to, from);
  }

  x86::Xmm copy_of(Slot slot) {
    const x86::Xmm result = take_register();
    load(result, slot);
    return result;
  }

  void store(Slot slot, const x86::Xmm& from) {
    out_.movsd(place(slot), from);
    kept_.at(from.id()) = slot;
  }

  template <typename Pointer>
  void call(Pointer function) {
    out_.mov(x86::rax, std::bit_cast<std::uint64_t>(function));
    out_.call(x86::rax);
    forget_registers();
  }

  x86::Xmm arithmetic(asmjit::InstId instruction, const Tape::Step& step) {
    const x86::Xmm result = copy_of(step.a);
    out_.emit(instruction, result, operand(step.b));
    return result;
  }

  x86::Xmm with_sign_changed(const Tape::Step& step) {
    const x86::Xmm result = copy_of(step.a);
    out_.pcmpeqd(x86::xmm0, x86::xmm0);
    if (step.code == Tape::Code::abs) {
      out_.psrlq(x86::xmm0, 1);
      out_.andpd(result, x86::xmm0);
    } else {
      out_.psllq(x86::xmm0, std::numeric_limits<std::uint64_t>::digits - 1);
      out_.xorpd(result, x86::xmm0);
    }
    return result;
  }

  /// A weight of ±1 needs no product, which would be exact.
  x86::Xmm sum(const Tape::Step& step) {
    const x86::Xmm result = take_register();
    if (step.b == 0) out_.xorps(result, result);
    for (std::size_t k = step.a; k < step.a + step.b; ++k) {
      const auto [slot, weight] = tape_.addends()[k];
      const x86::Mem factor = at(addends, k * sizeof(Tape::Addend) + offsetof(Tape::Addend, weight));
      if (k == step.a) {
        load(result, slot);
        if (weight != 1) out_.mulsd(result, factor);
      } else if (std::abs(weight) == 1) {
        out_.emit(weight > 0 ? kIdAddsd : kIdSubsd, result, operand(slot));
      } else {
        load(x86::xmm0, slot);
        out_.mulsd(x86::xmm0, factor);
        out_.addsd(result, x86::xmm0);
      }
    }
    return result;
  }

  /// Replaces `result` by the value of `slot` if `left` compares so with `right`.
  void replace_if(const x86::Xmm& result, Slot slot, Slot left, x86::CmpImm relation, const asmjit::Operand& right) {
    load(x86::xmm0, left);
    out_.emit(x86::Inst::kIdCmpsd, x86::xmm0, right, asmjit::Imm(relation));
    load(x86::xmm1, slot);
    out_.xorpd(x86::xmm1, result);
    out_.andpd(x86::xmm1, x86::xmm0);
    out_.xorpd(result, x86::xmm1);
  }

  /// For the operations whose result is one of their operands: `b`, unless a condition holds.
  x86::Xmm choice(const Tape::Step& step) {
    const x86::Xmm result = copy_of(step.b);
    if (step.op == Op::select) {
      out_.xorps(x86::xmm2, x86::xmm2);
      replace_if(result, step.c, step.a, x86::CmpImm::kEQ, x86::xmm2);
    }
    if (step.op == Op::min) replace_if(result, step.a, step.a, x86::CmpImm::kLT, operand(step.b));
    if (step.op == Op::max) replace_if(result, step.a, step.b, x86::CmpImm::kLT, operand(step.a));
    replace_if(result, step.a, step.a, step.op == Op::or_else ? x86::CmpImm::kORD : x86::CmpImm::kUNORD, x86::xmm0);
    return result;
  }

  x86::Xmm other(const Tape::Step& step) {
    if (step.op == Op::select || step.op == Op::or_else || step.op == Op::min || step.op == Op::max)
      return choice(step);
    const std::array operands{step.a, step.b, step.c};
    for (std::uint32_t i = 0; i < operation(step.op).arity; ++i) load(x86::xmm(i), operands.at(i));
    call(step.value);
    const x86::Xmm result = take_register();
    out_.movaps(result, x86::xmm0);
    return result;
  }

  void function(const Tape::Step& step) {
    out_.mov(x86::rdi, std::bit_cast<std::uint64_t>(&tape_.calls()[step.a]));
    out_.mov(x86::rsi, values);
    out_.mov(x86::edx, step.b);
    out_.mov(x86::ecx, step.result);
    out_.mov(x86::r8, failure);
    call(&call_function);
    out_.test(x86::al, x86::al);
    out_.jz(end_);
  }

  void assemble(const Tape::Step& step) {
    switch (step.code) {
      case Tape::Code::add:
        return store(step.result, arithmetic(kIdAddsd, step));
      case Tape::Code::subtract:
        return store(step.result, arithmetic(kIdSubsd, step));
      case Tape::Code::multiply:
        return store(step.result, arithmetic(kIdMulsd, step));
      case Tape::Code::divide:
        return store(step.result, arithmetic(kIdDivsd, step));
      case Tape::Code::negate:
      case Tape::Code::abs:
        return store(step.result, with_sign_changed(step));
      case Tape::Code::sqrt: {
        const x86::Xmm result = copy_of(step.a);
        out_.sqrtsd(result, result);
        return store(step.result, result);
      }
      case Tape::Code::sin_and_cos:
        load(x86::xmm0, step.a);
        out_.lea(x86::rdi, place(step.result));
        out_.lea(x86::rsi, place(step.b));
        return call(&Tape::sin_and_cos);
      case Tape::Code::other:
        return store(step.result, other(step));
      case Tape::Code::row:
        return store(step.result, sum(step));
      case Tape::Code::target:
        out_.movsd(at(targets, step.result * sizeof(double)), sum(step));
        return;
      case Tape::Code::call:
        return function(step);
      case Tape::Code::stop:
        out_.xor_(x86::eax, x86::eax);
        out_.xorps(x86::xmm0, x86::xmm0);
        out_.emit(x86::Inst::kIdUcomisd, x86::xmm0, operand(step.a));
        out_.jb(end_);
    }
  }

  const Tape& tape_;
  asmjit::CodeHolder code_;
  x86::Assembler out_;
  asmjit::Label end_;            ///< Returns what is in AL.
  std::array<Slot, 16> kept_{};  ///< The slot whose value each vector register holds.
  std::uint32_t latest_ = first_kept;
  bool has_failed_ = false;
};

/// They are never writable and executable at once.
class CodePages final : public MachineCode {
 public:
  explicit CodePages(std::span<const std::uint8_t> code) : size_(code.size()) {
    if (memory::alloc(&start_, size_, memory::MemoryFlags::kAccessRW) != asmjit::kErrorOk) return;
    std::memcpy(start_, code.data(), size_);
    is_executable_ = memory::protect(start_, size_, memory::MemoryFlags::kAccessRX) == asmjit::kErrorOk;
  }
  CodePages(const CodePages&) = delete;
  CodePages(CodePages&&) = delete;
  CodePages& operator=(const CodePages&) = delete;
  CodePages& operator=(CodePages&&) = delete;
  ~CodePages() override {
    if (start_ != nullptr) memory::release(start_, size_);
  }

  [[nodiscard]] Tape::Entry entry() const override {
    return is_executable_ ? std::bit_cast<Tape::Entry>(start_) : nullptr;
  }

 private:
  void* start_ = nullptr;
  std::size_t size_;
  bool is_executable_ = false;
};

}  // namespace

extern "C" void bondsim_assemble(const Tape& tape, std::unique_ptr<MachineCode>& code) {
  TapeAssembler assembler(tape);
  const std::span<const std::uint8_t> bytes = assembler.run();
  if (bytes.empty()) return;
  code = std::make_unique<CodePages>(bytes);
  if (code->entry() == nullptr) code.reset();
}

}  // namespace bondsim::core

#endif
