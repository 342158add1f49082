// Adds a bias to each row of a matrix of half floats, and cuts off what is negative.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL f16 *out, GLOBAL const f16 *in, GLOBAL const f16 *bias, int width) {
  int column = INDEX(0), i = GROUP(1) * width + column;
  if (column < width)
    out[i] = to_f16(fmaxf(from_f16(in[i]) + from_f16(bias[column]), 0.0f));
}
