// A linear layer, y = x W' + bias, with tiles of 32 x 32 and one result for each thread.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *y, GLOBAL const float *x, GLOBAL const float *weights,
           GLOBAL const float *bias, int inputs, int outputs) {
  SHARED float xs[32][33];
  SHARED float ws[32][33];
  int tx = THREAD(0), ty = THREAD(1);
  float acc = bias[INDEX(0)];
  for (int k0 = 0; k0 < inputs; k0 += 32) {
    xs[ty][tx] = x[INDEX(1) * inputs + k0 + tx];
    ws[ty][tx] = weights[(GROUP(0) * 32 + ty) * inputs + k0 + tx];
    SYNC();
    UNROLL
    for (int k = 0; k < 32; k++)
      acc += xs[ty][k] * ws[tx][k];
    SYNC();
  }
  y[INDEX(1) * outputs + INDEX(0)] = acc;
}
