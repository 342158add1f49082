// The same job as block_matvec.c. Bytes are read and multiplied four to a word, and a warp uses
// each block of the vector for four rows.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ROWS = 16, AT_ONCE = 4 };

typedef struct {
  f16 scale, least;
  int nibbles[4];
} Weights;

typedef struct {
  float scale, total;
  int values[8];
} Activations;

// What libraries use where a GPU lacks the instruction dp4a.
static inline int dot_add(int a, int b, int sum) {
  UNROLL
  for (int shift = 0; shift < 32; shift += 8)
    sum += (signed char)(a >> shift) * (signed char)(b >> shift);
  return sum;
}

KERNEL run(GLOBAL float *out, GLOBAL const Weights *matrix, GLOBAL const Activations *vector,
           int blocks) {
  for (int part = WARP(); part < ROWS / AT_ONCE; part += WARPS()) {
    int top = GROUP(0) * ROWS + part * AT_ONCE;
    float sums[AT_ONCE] = {0};
    for (int block = LANE(); block < blocks; block += LANES()) {
      Activations x = vector[block];
      UNROLL
      for (int r = 0; r < AT_ONCE; r++) {
        GLOBAL const Weights *w = &matrix[(top + r) * blocks + block];
        int whole = 0;
        UNROLL
        for (int i = 0; i < 4; i++) {
          whole = dot_add(w->nibbles[i] & 0x0f0f0f0f, x.values[i], whole);
          whole = dot_add(w->nibbles[i] >> 4 & 0x0f0f0f0f, x.values[i + 4], whole);
        }
        sums[r] += from_f16(w->scale) * x.scale * (float)whole + from_f16(w->least) * x.total;
      }
    }
    UNROLL
    for (int r = 0; r < AT_ONCE; r++) {
      float sum = butterfly_sum(sums[r]);
      if (LANE() == 0)
        out[top + r] = sum;
    }
  }
}
