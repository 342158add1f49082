// Source for LLVM's release LEVEL, which names the headers in both of the usual ways.

#include <offload/OffloadPrint.hpp>

#include <OffloadAPI.h>
#include <offload/OffloadAPI.h>

#include <iostream>

#ifdef LEVEL
static_assert(OL_API_LEVEL == LEVEL);
#endif

int main() {
#if OL_API_LEVEL == 22
  ol_result_t Result = olInit();
#else
  // Level 22's function of this name would ignore the argument.
  const ol_init_args_t Empty = {};
  if (olInit(&Empty) == OL_SUCCESS)
    return 1;
  ol_result_t Result = olInit(nullptr);
#endif
  std::cout << "level " << OL_API_LEVEL << ": " << Result << '\n';
  return olShutDown() == OL_SUCCESS ? 0 : 1;
}
