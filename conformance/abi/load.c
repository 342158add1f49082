// Runs a released image of kernel.c on the first device: load IMAGE EXECUTOR

#include "stored_image.h"

#include <string.h>

enum { GROUPS = 3, THREADS = 64, FACTOR = 7 };

int main(int Count, char **Words) {
  if (Count != 3)
    fail("usage: load IMAGE EXECUTOR");
  ol_device_handle_t Device;
  ol_program_handle_t Program = loadStoredImage(Words[1], &Device);
  ol_symbol_handle_t Kernel = findKernel(Program, "mix"), Bias;
  check(olGetSymbol(Program, "Bias", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Bias));
  char Executor[16], Factor = FACTOR;
  check(olGetSymbolInfo(Kernel, OLX_SYMBOL_INFO_KERNEL_EXECUTOR, sizeof Executor, Executor));
  if (strcmp(Executor, Words[2]) != 0)
    fail("the kernel has another executor");

  int Results[GROUPS][THREADS];
  void *Out, *Arguments[] = {&Factor, &Out};
  size_t Sizes[] = {sizeof Factor, sizeof Out};
  check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, sizeof Results, &Out));
  ol_kernel_launch_size_args_t Grid = covering(GROUPS * THREADS, THREADS);
  Grid.DynSharedMemory = THREADS * sizeof(int);
  check(olxLaunchKernel(NULL, Device, Kernel, &Grid, NULL, 2, Arguments, Sizes));
  check(olxMemcpy(NULL, Results, Out, sizeof Results));
  for (int Group = 0; Group < GROUPS; ++Group)
    for (int Thread = 0; Thread < THREADS; ++Thread)
      if (Results[Group][Thread] != (63 - Thread) * FACTOR + Group * 10000 + (Thread ^ 1) + 1000)
        fail("a result is wrong");
  check(olShutDown());
  return EXIT_SUCCESS;
}
