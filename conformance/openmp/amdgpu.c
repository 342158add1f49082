// Regions that clang itself compiles for an AMD GPU. The simulator checks each launch against the
// code object, and runs nothing.

#include "harness.h"

#ifdef __AMDGPU__
// All that these regions need of a device runtime.
#pragma omp begin declare target
int __kmpc_target_init(void *Kernel, void *Launch) { return Kernel && Launch ? -1 : 0; }
void __kmpc_target_deinit(void) {}
// LLVM's defines this whether or not a region calls the host.
__attribute__((weak, visibility("protected"))) long __llvm_rpc_client[69];
#pragma omp end declare target
#endif

int Global = 3;
#pragma omp declare target enter(Global)

SCENARIO(launchRegions) {
  int Row[8] = {0};
  unsigned char Small = 2;
  double Scale = 0.5;
#pragma omp target map(to : Row) thread_limit(64)
  Row[0] = (ON_DEVICE(), (int)(Small * Scale) + Global);
#pragma omp target teams ompx_bare num_teams(3, 2) thread_limit(5) map(to : Row)
  Row[1] = (ON_DEVICE(), Small);
  CHECK(omp_get_num_devices() == 2 && IS_PRESENT(&Global));
}

TEST(clangsOwnImageIsLoadedAndLaunched) {
  const char *Said = RUN(launchRegions, 0, "LIBOMPTARGET_INFO=16");
  CHECK_SAYS(Said, "[1, 1, 1] teams of [64, 1, 1] threads in generic mode");
  CHECK_SAYS(Said, "[3, 2, 1] teams of [5, 1, 1] threads in bare mode");
  CHECK(!contains(Said, "-sim:"));
}
