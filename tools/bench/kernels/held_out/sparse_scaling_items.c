// The same job as sparse_scaling.c. A thread takes seven consecutive entries, and searches only for
// the row of the first. The rows pass through shared memory, so that global accesses coalesce.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128, ITEMS = 7, TILE = GROUP_SIZE * ITEMS };

static inline int upper_bound(GLOBAL const int *sorted, int count, int value) {
  int first = 0;
  while (count > 0) {
    int step = count / 2;
    if (sorted[first + step] <= value) {
      first += step + 1;
      count -= step + 1;
    } else {
      count = step;
    }
  }
  return first;
}

KERNEL run(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
           GLOBAL const float *values, GLOBAL const float *factors, int rows, int entries) {
  SHARED int owners[TILE];
  int base = GROUP(0) * TILE, count = min(TILE, entries - base), first = THREAD(0) * ITEMS;
  if (first < count) {
    int row = upper_bound(starts, rows, base + first) - 1, end = starts[row + 1];
    UNROLL
    for (int j = 0; j < ITEMS; j++) {
      while (base + first + j >= end && row + 1 < rows)
        end = starts[++row + 1];
      owners[first + j] = row;
    }
  }
  SYNC();
  UNROLL
  for (int j = 0; j < ITEMS; j++) {
    int i = j * GROUP_SIZE + THREAD(0);
    if (i < count)
      out[base + i] = factors[owners[i]] * values[base + i] * factors[columns[base + i]];
  }
}
