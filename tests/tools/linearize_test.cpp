#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace bondsim::cli::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class LinearizeCommand : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write("lag.yaml", R"(
elements: {u: {type: Se, effort: 1}, j: 1, r: {type: R, resistance: 2}, c: {type: C, capacitance: 0.25}}
bonds:
  - u -> j -> r, c
outputs: {v: c.e}
)");
  }

  [[nodiscard]] Json json_of(const std::string& arguments) const {
    const Outcome outcome = run("linearize --json " + arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return Json::parse(outcome.out);
  }
};

TEST_F(LinearizeCommand, WritesTextByDefault) {
  EXPECT_THAT(run("linearize lag.yaml").out,
              testing::AllOf(HasSubstr("v/u = 2 / (s + 2)"), HasSubstr("500 ms"), HasSubstr("port-Hamiltonian form")));
}

TEST_F(LinearizeCommand, WritesABodeTableAndAPlot) {
  ASSERT_EQ(run("linearize lag.yaml --bode b.csv --plot b.svg --frequencies 0.2:20:3").exit_code, 0);
  const std::vector<std::string> lines = split(read("b.csv"), '\n');
  EXPECT_EQ(lines[0], "omega,hertz,magnitude(v/u),db(v/u),phase(v/u)");
  const std::vector<std::string> corner = split(lines[2], ',');
  EXPECT_NEAR(std::stod(corner[2]), std::sqrt(0.5), 1e-14);
  EXPECT_NEAR(std::stod(corner[4]), -45, 1e-12);
  EXPECT_THAT(read("b.svg"), HasSubstr("v/u"));
}

TEST_F(LinearizeCommand, GivesSparseMatricesAndTheResponsePastTheDenseLimit) {
  const Json json = json_of("lag.yaml --dense-limit 0 --sample 1");
  EXPECT_EQ(json["A"], Json::parse(R"({"rows": 1, "columns": 1, "entries": [[0, 0, -2]]})"));
  EXPECT_TRUE(json["poles"].is_null());
  EXPECT_TRUE(json["left_out"].contains("discrete"));
  const double omega = json["frequency_response"]["omega"][5];
  EXPECT_NEAR(json["frequency_response"]["magnitude"][0][0][5], 2 / std::hypot(2, omega), 1e-14);
}

TEST_F(LinearizeCommand, ExportsAModelThatBehavesTheSame) {
  write("mixed.yaml", R"(
parameters: {d_u: 0, d_sink: 0}
elements:
  u: {type: Se, effort: d_u}
  sink: {type: Sf, flow: d_sink}
  bus: 0
  branch: 1
  r: {type: R, resistance: 2}
  tap: 0
  c: {type: C, capacitance: 0.3}
  twin: {type: C, capacitance: 0.2}
  l: {type: I, inductance: 0.7}
bonds:
  - u -> bus -> sink, branch
  - branch -> r, tap
  - tap -> c, twin, l
outputs: {drawn: u.f, "v: \"tap\"": tap.e}
)");
  const Json original = json_of("mixed.yaml --export out");
  const Json copy = json_of("out/port_hamiltonian.yaml");
  for (const char* key : {"inputs", "outputs", "A", "B", "C", "D"}) EXPECT_EQ(copy[key], original[key]) << key;
  for (const char* key : {"J", "R", "Q", "G", "P", "S", "N"})
    EXPECT_EQ(copy["port_hamiltonian"][key], original["port_hamiltonian"][key]) << key;

  const std::string step = " --set d_u=3 --set d_sink=1 --stop 2";
  const auto last_row = [&](const std::string& model) {
    return Json::parse(run("simulate --json " + model + step).out)["rows"].back();
  };
  const Json expected = last_row("mixed.yaml");
  const Json found = last_row("out/port_hamiltonian.yaml");
  for (std::size_t i = 1; i < 3; ++i) EXPECT_NEAR(found[i], expected[i], 1e-6);
  EXPECT_EQ(run("check out/port_hamiltonian.yaml" + step).exit_code, 0);
  EXPECT_EQ(read("out/S.mtx"), "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 0.5\n");
  EXPECT_EQ(run("linearize out/port_hamiltonian.yaml --export out").exit_code, 2);
}

TEST_F(LinearizeCommand, WritesNothingAfterABadCall) {
  for (const std::string call : {"--at stedy", "--at -1", "--sample 0", "--input v2", "--output nothing.e",
                                 "--frequencies 5:1:10", "--plot lag.yaml", "--dense-limit 1e9"}) {
    EXPECT_EQ(run("linearize lag.yaml --bode b.csv --export out -o result " + call).exit_code, 2) << call;
    EXPECT_THAT(new_files(), testing::ElementsAre("lag.yaml")) << call;
  }
}

}  // namespace
}  // namespace bondsim::cli::test
