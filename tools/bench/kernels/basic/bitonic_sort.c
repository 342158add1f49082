// Sorts each group's elements with a bitonic network in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int keys[256];
  int t = THREAD(0);
  keys[t] = in[INDEX(0)];
  SYNC();
  for (int size = 2; size <= THREADS(0); size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      int partner = t ^ distance;
      if (partner > t) {
        int mine = keys[t], theirs = keys[partner];
        if ((mine > theirs) == ((t & size) == 0)) {
          keys[t] = theirs;
          keys[partner] = mine;
        }
      }
      SYNC();
    }
  }
  out[INDEX(0)] = keys[t];
}
