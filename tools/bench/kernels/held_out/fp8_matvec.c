// A matrix of 8-bit floats (E4M3), with a scale for each block of 128 x 128, times a vector of
// bfloat16. A group takes a row.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BLOCK = 128 };

// Moves the fields into those of a half float, whose exponent has a bias greater by eight.
static inline float from_fp8(unsigned code) {
  union {
    unsigned short bits;
    f16 value;
  } wide = {(unsigned short)((code & 0x80) << 8 | (code & 0x7f) << 7)};
  return from_f16(wide.value) * 256;
}

KERNEL run(GLOBAL float *out, GLOBAL const unsigned char *weights, GLOBAL const bf16 *x,
           GLOBAL const float *scales, int columns) {
  SHARED float partial[32];
  int row = GROUP(0);
  GLOBAL const float *own_scales = scales + row / BLOCK * (columns / BLOCK);
  float sum = 0;
  for (int i = THREAD(0); i < columns; i += THREADS(0))
    sum += from_fp8(weights[row * columns + i]) * own_scales[i / BLOCK] * from_bf16(x[i]);
  sum = butterfly_sum(sum);
  if (LANE() == 0)
    partial[WARP()] = sum;
  SYNC();
  if (THREAD(0) == 0) {
    for (int warp = 1; warp < WARPS(); warp++)
      sum += partial[warp];
    out[row] = sum;
  }
}
