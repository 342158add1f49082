// A matrix of 4-bit weights times a vector of bytes, both in blocks of 32 with their own scales.
// Within a block the sum is of integers. A warp takes a row, and a lane a block.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ROWS = 16 };

// A weight is scale * nibble + least. The low nibbles are the first 16, and the high ones the rest.
typedef struct {
  f16 scale, least;
  unsigned char nibbles[16];
} Weights;

// `total` is the sum of the scaled values.
typedef struct {
  float scale, total;
  signed char values[32];
} Activations;

KERNEL run(GLOBAL float *out, GLOBAL const Weights *matrix, GLOBAL const Activations *vector,
           int blocks) {
  for (int row = GROUP(0) * ROWS + WARP(); row < (GROUP(0) + 1) * ROWS; row += WARPS()) {
    float sum = 0;
    for (int block = LANE(); block < blocks; block += LANES()) {
      GLOBAL const Weights *w = &matrix[row * blocks + block];
      GLOBAL const Activations *x = &vector[block];
      int whole = 0;
      for (int i = 0; i < 16; i++)
        whole += (w->nibbles[i] & 15) * x->values[i] + (w->nibbles[i] >> 4) * x->values[i + 16];
      sum += from_f16(w->scale) * x->scale * (float)whole + from_f16(w->least) * x->total;
    }
    sum = butterfly_sum(sum);
    if (LANE() == 0)
      out[row] = sum;
  }
}
