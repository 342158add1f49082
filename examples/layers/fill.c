// The OpenMP part of the example, which clang compiles.

#include <omp.h>
#include <stdlib.h>

void fill(int *Values, int Count) {
  // Without a device the region would run on the host, which could not touch a GPU's memory.
  if (omp_get_num_devices() == 0)
    abort();
#pragma omp target teams distribute parallel for is_device_ptr(Values)
  for (int I = 0; I < Count; ++I)
    Values[I] = I;
}
