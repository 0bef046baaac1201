// The speed baseline: CVODE on the hand-written models. It prints the output at 1001 times.
//   baseline MODEL SIZE bdf|dense|adams [RTOL]
// bdf is Newton with KLU and an analytic sparse Jacobian; dense is BDF with dense LU and CVODE's own differences; adams
// is fixed-point iteration.
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunmatrix/sunmatrix_sparse.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "everyday_models.hpp"

namespace baseline {
namespace {

int rhs(double t, N_Vector y, N_Vector rates, void* model) {
  static_cast<Model*>(model)->rhs(t, NV_DATA_S(y), NV_DATA_S(rates));
  return 0;
}

int jacobian(double /*t*/, N_Vector y, N_Vector /*rates*/, SUNMatrix matrix, void* model, N_Vector, N_Vector,
             N_Vector) {
  CsrWriter writer{SM_INDEXPTRS_S(matrix), SM_INDEXVALS_S(matrix), SM_DATA_S(matrix)};
  writer.row_starts[0] = 0;
  static_cast<Model*>(model)->jacobian(NV_DATA_S(y), writer);
  return 0;
}

template <typename Entry>
void fill(N_Vector result, Entry entry) {
  double* z = NV_DATA_S(result);
  for (sunindextype i = 0, n = NV_LENGTH_S(result); i < n; ++i) z[i] = entry(i);
}

/// Debian's SUNDIALS 6.4.1 is compiled without optimisation, so a fair baseline brings its own vector kernels.
/// Every clone that CVODE makes inherits them.
void use_own_kernels(N_Vector vector) {
  N_Vector_Ops ops = vector->ops;
  ops->nvlinearsum = [](double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    fill(z, [a, b, u = NV_DATA_S(x), v = NV_DATA_S(y)](auto i) { return a * u[i] + b * v[i]; });
  };
  ops->nvscale = [](double c, N_Vector x, N_Vector z) { fill(z, [c, u = NV_DATA_S(x)](auto i) { return c * u[i]; }); };
  ops->nvconst = [](double c, N_Vector z) { fill(z, [c](auto) { return c; }); };
  ops->nvabs = [](N_Vector x, N_Vector z) { fill(z, [u = NV_DATA_S(x)](auto i) { return std::fabs(u[i]); }); };
  ops->nvinv = [](N_Vector x, N_Vector z) { fill(z, [u = NV_DATA_S(x)](auto i) { return 1 / u[i]; }); };
  ops->nvaddconst = [](N_Vector x, double b, N_Vector z) {
    fill(z, [b, u = NV_DATA_S(x)](auto i) { return u[i] + b; });
  };
  ops->nvwrmsnorm = [](N_Vector x, N_Vector weights) {
    const double* u = NV_DATA_S(x);
    const double* w = NV_DATA_S(weights);
    double sum = 0;
    for (sunindextype i = 0, n = NV_LENGTH_S(x); i < n; ++i) sum += (u[i] * w[i]) * (u[i] * w[i]);
    return std::sqrt(sum / static_cast<double>(NV_LENGTH_S(x)));
  };
}

std::unique_ptr<Model> make_model(std::string_view name, int size) {
  if (name == "oscillator") return std::make_unique<Oscillator>();
  if (name == "ladder") return std::make_unique<Ladder>(size);
  if (name == "chain") return std::make_unique<Chain>(size);
  if (name == "heat") return std::make_unique<Heat>(size);
  if (name == "machine") return std::make_unique<Machine>();
  if (name == "ring") return std::make_unique<Ring>();
  if (name == "glow") return std::make_unique<Glow>(size);
  if (name == "pendula") return std::make_unique<Pendula>(size);
  return nullptr;
}

/// Frees nothing: the process ends with it.
int integrate(Model& model, std::string_view method, double rtol) {
  constexpr int amd_ordering = 0;
  constexpr int intervals = 1000;
  SUNContext context = nullptr;
  SUNContext_Create({}, &context);
  N_Vector y = N_VNew_Serial(model.states, context);
  if constexpr (SUNDIALS_VERSION_MAJOR < 7) use_own_kernels(y);
  for (int i = 0; i < model.states; ++i) NV_Ith_S(y, i) = model.initial(i);

  void* cvode = CVodeCreate(method == "adams" ? CV_ADAMS : CV_BDF, context);
  CVodeInit(cvode, rhs, 0, y);
  CVodeSetUserData(cvode, &model);
  CVodeSStolerances(cvode, rtol, rtol / 100);
  CVodeSetMaxNumSteps(cvode, 100'000'000);
  if (method == "dense") {
    SUNMatrix matrix = SUNDenseMatrix(model.states, model.states, context);
    CVodeSetLinearSolver(cvode, SUNLinSol_Dense(y, matrix, context), matrix);
  } else if (method == "bdf") {
    SUNMatrix matrix = SUNSparseMatrix(model.states, model.states, sunindextype{5} * model.states, CSR_MAT, context);
    SUNLinearSolver klu = SUNLinSol_KLU(y, matrix, context);
    SUNLinSol_KLUSetOrdering(klu, amd_ordering);
    CVodeSetLinearSolver(cvode, klu, matrix);
    CVodeSetJacFn(cvode, jacobian);
  } else {
    CVodeSetNonlinearSolver(cvode, SUNNonlinSol_FixedPoint(y, 0, context));
  }

  std::printf("t,y\n0,%.17g\n", NV_Ith_S(y, model.output));
  for (int k = 1; k <= intervals; ++k) {
    double t = 0;
    if (CVode(cvode, model.stop * k / intervals, y, &t, CV_NORMAL) < 0) return EXIT_FAILURE;
    std::printf("%.17g,%.17g\n", t, NV_Ith_S(y, model.output));
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) {
  const auto model = argc < 4 ? nullptr : baseline::make_model(argv[1], std::atoi(argv[2]));
  if (!model) {
    std::fputs("usage: baseline MODEL SIZE bdf|dense|adams [RTOL]\n", stderr);
    return 2;
  }
  return baseline::integrate(*model, argv[3], argc > 4 ? std::atof(argv[4]) : 1e-8);
}
