// Runs kernels of a released image of waits.c on the first device: load_waits IMAGE KERNEL...

#include "stored_image.h"

enum { GROUPS = 100, THREADS = 64 };

int main(int Count, char **Words) {
  if (Count < 3)
    fail("usage: load_waits IMAGE KERNEL...");
  ol_device_handle_t Device;
  ol_program_handle_t Program = loadStoredImage(Words[1], &Device);
  uint32_t *Counts;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, (1 + GROUPS * THREADS) * sizeof *Counts,
                   (void **)&Counts));
  for (int Index = 2; Index < Count; ++Index) {
    ol_kernel_launch_size_args_t Grid = covering(GROUPS * THREADS, THREADS);
    ol_symbol_handle_t Kernel = findKernel(Program, Words[Index]);
    *Counts = 0;
    check(olLaunchKernel(NULL, Device, Kernel, (void *)&Counts, sizeof Counts, &Grid));
    if (*Counts != GROUPS * THREADS)
      fail("some threads did not run");
  }
  check(olShutDown());
  return EXIT_SUCCESS;
}
