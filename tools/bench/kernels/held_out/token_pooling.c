// The largest value in each column of each sequence of half floats, and then the first token that
// has it, for the backward pass. Sequences are padded, and a thread takes one column.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const f16 *in, GLOBAL const int *lengths, int padded,
           int width) {
  int column = INDEX(0), sequence = GROUP(1), winner = 0;
  if (column >= width)
    return;
  float best = -INFINITY;
  for (int token = 0; token < lengths[sequence]; token++) {
    float value = from_f16(in[(sequence * padded + token) * width + column]);
    if (value > best) {
      best = value;
      winner = token;
    }
  }
  out[sequence * 2 * width + column] = (int)(FloatBits){.value = best}.bits;
  out[(sequence * 2 + 1) * width + column] = winner;
}
