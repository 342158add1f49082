// Keeps the values above a threshold in order, and then their indices. A thread takes one value,
// and a scan gives its place. `starts` has the number kept before each 256 values.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256 };

KERNEL run(GLOBAL int *out, GLOBAL const int *values, GLOBAL const int *starts, int n,
           int threshold, int total) {
  SHARED int counts[2][GROUP_SIZE];
  int t = THREAD(0), i = INDEX(0), value = i < n ? values[i] : threshold;
  int is_kept = value > threshold, side = 0;
  counts[0][t] = is_kept;
  SYNC();
  for (int reach = 1; reach < GROUP_SIZE; reach <<= 1) {
    counts[side ^ 1][t] = counts[side][t] + (t >= reach ? counts[side][t - reach] : 0);
    side ^= 1;
    SYNC();
  }
  if (is_kept) {
    int place = starts[GROUP(0)] + counts[side][t] - 1;
    out[place] = value;
    out[total + place] = i;
  }
}
