// OpenMP target regions and direct calls of liboffload, on the same memory and in a known order.
//
// An interop object gives the queue beneath OpenMP. On the CPU device that is a queue of
// liboffload; on a GPU it is the driver's, such as a CUstream.

#include "../example.h"

#include <omp.h>
#include <string.h>

enum { N = 1 << 16 };

int main(void) {
  static int Values[N];
  long Sum = 0;
  check(olInit());
  ol_device_handle_t Device = NULL;

#pragma omp target data map(alloc : Values)
  {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I)
      Values[I] = I;

    omp_interop_t Interop = omp_interop_none;
#pragma omp interop init(targetsync : Interop)
    const char *Runtime = Interop ? omp_get_interop_str(Interop, omp_ipr_fr_name, NULL) : NULL;
    if (!Runtime || strcmp(Runtime, "liboffload") != 0)
      fail("OpenMP's device is not liboffload's CPU; is lib/offload/compat on the library path?");
    Device = omp_get_interop_ptr(Interop, omp_ipr_device, NULL);
    ol_queue_handle_t Queue = omp_get_interop_ptr(Interop, omp_ipr_targetsync, NULL);

    // The foreign work: overwrite the second half of the device's copy.
    int *OnDevice = omp_get_mapped_ptr(Values, omp_get_default_device()), One = 1;
    check(olMemFill(Queue, OnDevice + N / 2, sizeof One, &One, N / 2 * sizeof One));
    // This waits for it.
#pragma omp interop destroy(Interop)

#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < N; ++I)
      Sum += Values[I];
  }

  long Half = N / 2;
  if (Sum != Half * (Half - 1) / 2 + Half)
    fail("the sum is wrong");
  reportSuccess("the sum", Device);
  check(olShutDown());
  return EXIT_SUCCESS;
}
