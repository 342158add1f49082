// Scales each entry of a matrix in compressed rows by factors for its row and its column. Rows
// differ widely in length, so a thread takes an entry, and finds its row by bisection.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
           GLOBAL const float *values, GLOBAL const float *factors, int rows, int entries) {
  int entry = INDEX(0);
  if (entry >= entries)
    return;
  int low = 0, high = rows;
  while (high - low > 1) {
    int middle = (low + high) / 2;
    if (starts[middle] <= entry)
      low = middle;
    else
      high = middle;
  }
  out[entry] = factors[low] * values[entry] * factors[columns[entry]];
}
