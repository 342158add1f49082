// The scan of each 256 elements by 32 threads, each of which owns eight consecutive ones.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ITEMS = 8, GROUP_SIZE = 32 };

KERNEL run(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int totals[GROUP_SIZE];
  int t = THREAD(0), first = INDEX(0) * ITEMS;
  int items[ITEMS];
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    items[i] = in[first + i];
  UNROLL
  for (int i = 1; i < ITEMS; i++)
    items[i] += items[i - 1];

  totals[t] = items[ITEMS - 1];
  SYNC();
  for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
    int earlier = t >= distance ? totals[t - distance] : 0;
    SYNC();
    totals[t] += earlier;
    SYNC();
  }
  int before = t > 0 ? totals[t - 1] : 0;
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    out[first + i] = before + items[i];
}
