#include "bondsim/finding.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/expression/functions.hpp"

namespace bondsim::core {
namespace {

struct Named {
  std::string name;
  UserFunction function;
};

/// A user's function, differentiated by the arguments in `by_`.
class UserDerivative final : public Function {
 public:
  UserDerivative(std::shared_ptr<const Named> source, std::vector<std::size_t> by)
      : source_(std::move(source)), by_(std::move(by)) {}

  [[nodiscard]] double value(std::span<const double> x) const override {
    const UserFunction& function = source_->function;
    if (by_.empty()) return function.value(x);
    return by_.size() == 1 ? function.derivative(x, by_[0]) : function.second_derivative(x, by_[0], by_[1]);
  }

  [[nodiscard]] Term partial(std::span<const Term> arguments, std::size_t which) const override {
    const UserFunction& function = source_->function;
    if (by_.size() > 1) refuse("the model needs its third derivative; write it as an expression under 'functions'");
    if (by_.empty() && !function.derivative) refuse("the model needs its 'derivative'; give one");
    if (!by_.empty() && !function.second_derivative) refuse("the model needs its 'second_derivative'; give one");
    std::vector<std::size_t> by = by_;
    by.push_back(which);
    return arguments[which].builder().call(std::make_shared<UserDerivative>(source_, std::move(by)), arguments);
  }

  /// "force_d2" is the derivative of "force" by its second argument.
  [[nodiscard]] std::string name() const override {
    std::string text = source_->name;
    for (const std::size_t which : by_) text += "_d" + std::to_string(which + 1);
    return text;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(Finding{.message = "the C++ function " + in_quotes(source_->name) + ": " + why});
  }

  std::shared_ptr<const Named> source_;
  std::vector<std::size_t> by_;
};

}  // namespace

std::shared_ptr<const Function> wrap(std::string name, UserFunction function) {
  if (!function.value) throw Error(Finding{.message = "the C++ function " + in_quotes(name) + " has no 'value'"});
  return std::make_shared<UserDerivative>(std::make_shared<Named>(Named{std::move(name), std::move(function)}),
                                          std::vector<std::size_t>{});
}

}  // namespace bondsim::core
