// Runs kernel.cu. The launch stands for dot<float><<<64, 256>>>(X, Y, N, Result).

#include "../example.h"
#include "image.h"

static float *allocateManaged(ol_device_handle_t Device, size_t Count) {
  void *Address;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, Count * sizeof(float), &Address));
  return Address;
}

int main(void) {
  check(olInit());
  ol_device_handle_t Device = devicesFor(image, image_size).Devices[0];
  ol_program_handle_t Program;
  check(olCreateProgram(Device, image, image_size, &Program));

  // The inputs are small integers, so the sum is exact in any order.
  int N = 1000000;
  float *X = allocateManaged(Device, N), *Y = allocateManaged(Device, N);
  float *Result = allocateManaged(Device, 1), Expected = 0;
  for (int I = 0; I < N; ++I) {
    X[I] = (float)(I % 5);
    Y[I] = (float)(I % 3);
    Expected += X[I] * Y[I];
  }
  *Result = 0;

  // The sizes are checked against the kernel's parameters. With no queue, the call waits.
  void *Arguments[] = {&X, &Y, &N, &Result};
  size_t Sizes[] = {sizeof X, sizeof Y, sizeof N, sizeof Result};
  ol_kernel_launch_size_args_t Grid = covering(64 * 256, 256);
  ol_symbol_handle_t Dot = findKernel(Program, "dot<float>");
  check(olxLaunchKernel(NULL, Device, Dot, &Grid, NULL, 4, Arguments, Sizes));
  if (*Result != Expected)
    fail("the dot product is wrong");
  reportSuccess("the dot product", Device);

  check(olMemFree(X));
  check(olMemFree(Y));
  check(olMemFree(Result));
  check(olDestroyProgram(Program));
  check(olShutDown());
  return EXIT_SUCCESS;
}
