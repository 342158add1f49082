// Sorts each 256 keys by their low four bits, with one stable split for each bit.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int ones[2][256];
  SHARED int moved[256];
  int t = THREAD(0), key = in[INDEX(0)];
  for (int bit = 0; bit < 4; bit++) {
    int is_set = key >> bit & 1, side = 0;
    ones[0][t] = is_set;
    SYNC();
    for (int reach = 1; reach < 256; reach <<= 1, side ^= 1) {
      ones[side ^ 1][t] = ones[side][t] + (t >= reach ? ones[side][t - reach] : 0);
      SYNC();
    }
    int before = ones[side][t] - is_set, zeros = 256 - ones[side][255];
    moved[is_set ? zeros + before : t - before] = key;
    SYNC();
    key = moved[t];
  }
  out[INDEX(0)] = key;
}
