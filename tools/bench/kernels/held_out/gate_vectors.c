// The same job as gate.c, through aligned arrays of four.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct ALIGNED(16) {
  float at[4];
} Vector;

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int width) {
  long token = GROUP(0);
  GLOBAL const Vector *gates = (GLOBAL const Vector *)(in + token * 2 * width);
  GLOBAL const Vector *values = (GLOBAL const Vector *)(in + token * 2 * width + width);
  for (int i = THREAD(0); i < width >> 2; i += THREADS(0)) {
    Vector gate = gates[i], value = values[i];
    UNROLL
    for (int j = 0; j < 4; j++)
      value.at[j] *= gate.at[j] / (1.0f + expf(-gate.at[j]));
    ((GLOBAL Vector *)(out + token * width))[i] = value;
  }
}
