#include "tools/src/program.hpp"

int main(int argc, char** argv) { return static_cast<int>(bondsim::cli::run_program(argc, argv)); }
