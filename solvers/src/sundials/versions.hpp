#pragma once

#include <sundials/sundials_context.h>
#include <sundials/sundials_logger.h>
#include <sundials/sundials_types.h>

#include <memory>
#include <new>

// All that differs between SUNDIALS 6 and 7.
namespace bondsim::solvers {

struct ContextDeleter {
  void operator()(SUNContext context) const { SUNContext_Free(&context); }
};
using Context = std::unique_ptr<std::remove_pointer_t<SUNContext>, ContextDeleter>;

/// A context that prints nothing, once BONDSIM_SILENCE has been given the solver too.
inline Context make_context() {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  if (SUNContext_Create(SUN_COMM_NULL, &context) != 0) throw std::bad_alloc();
  SUNContext_ClearErrHandlers(context);
  SUNLogger logger = nullptr;
  SUNContext_GetLogger(context, &logger);
  SUNLogger_SetWarningFilename(logger, "");
#else
  if (SUNContext_Create(nullptr, &context) != 0) throw std::bad_alloc();
#endif
  return Context(context);
}

}  // namespace bondsim::solvers

#if SUNDIALS_VERSION_MAJOR >= 7
#define BONDSIM_SILENCE(prefix, memory)
#else
#define BONDSIM_SILENCE(prefix, memory) prefix##SetErrFile(memory, nullptr)
#endif
