// The same job as bias_half.c, on pairs of half floats.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct ALIGNED(4) {
  f16 x, y;
} Pair;

KERNEL run(GLOBAL Pair *out, GLOBAL const Pair *in, GLOBAL const Pair *bias, int width) {
  int column = INDEX(0), i = GROUP(1) * (width / 2) + column;
  if (column < width / 2) {
    Pair value = in[i], offset = bias[column];
    value.x = to_f16(fmaxf(from_f16(value.x) + from_f16(offset.x), 0.0f));
    value.y = to_f16(fmaxf(from_f16(value.y) + from_f16(offset.y), 0.0f));
    out[i] = value;
  }
}
