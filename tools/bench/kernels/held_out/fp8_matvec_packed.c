// The same job as fp8_matvec.c. A group takes four rows. A thread loads 16 weights of each as an
// int4, widens them two at a time to pairs of half floats, and scales only their sum.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BLOCK = 128, ROWS = 4, PACK = 16 };

typedef struct ALIGNED(16) {
  bf16 values[8];
} Eight;

typedef union {
  unsigned bits;
  f16 values[2];
} Halves;

// Bytes 1 and 3 of the word, divided by 256.
static inline Halves widen(unsigned word) {
  return (Halves){.bits = (word & 0x80008000u) | (word & 0x7f007f00u) >> 1};
}

KERNEL run(GLOBAL float *out, GLOBAL const int4 *weights, GLOBAL const Eight *x,
           GLOBAL const float *scales, int columns) {
  SHARED float partial[ROWS][32];
  int first = GROUP(0) * ROWS, packs = columns / PACK;
  float sums[ROWS] = {0};
  for (int pack = THREAD(0); pack < packs; pack += THREADS(0)) {
    Eight low = x[2 * pack], high = x[2 * pack + 1];
    float own[PACK];
    UNROLL
    for (int i = 0; i < 8; i++) {
      own[i] = from_bf16(low.values[i]);
      own[8 + i] = from_bf16(high.values[i]);
    }
    float scale = 256 * scales[first / BLOCK * (columns / BLOCK) + pack / (BLOCK / PACK)];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      int4 loaded = weights[(first + r) * packs + pack];
      unsigned words[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
      float sum = 0;
      UNROLL
      for (int i = 0; i < 4; i++) {
        Halves even = widen(words[i] << 8), odd = widen(words[i]);
        sum += from_f16(even.values[0]) * own[4 * i] + from_f16(odd.values[0]) * own[4 * i + 1];
        sum += from_f16(even.values[1]) * own[4 * i + 2] + from_f16(odd.values[1]) * own[4 * i + 3];
      }
      sums[r] += sum * scale;
    }
  }
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    float sum = butterfly_sum(sums[r]);
    if (LANE() == 0)
      partial[r][WARP()] = sum;
  }
  SYNC();
  if (THREAD(0) < ROWS) {
    float sum = 0;
    for (int warp = 0; warp < WARPS(); warp++)
      sum += partial[THREAD(0)][warp];
    out[first + THREAD(0)] = sum;
  }
}
