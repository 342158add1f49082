// The matrix product of a mixture of experts, in bfloat16, with one thread for each result. Rows
// are sorted by expert and padded to blocks of 64. Each names its token, or is -1 and left alone.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BLOCK = 64 };

KERNEL run(GLOBAL float *out, GLOBAL const int *tokens, GLOBAL const int *experts,
           GLOBAL const bf16 *x, GLOBAL const bf16 *weights, GLOBAL const float *gates, int n,
           int k) {
  int column = INDEX(0), row = INDEX(1), token = tokens[row];
  if (token < 0 || column >= n)
    return;
  weights += experts[row / BLOCK] * k * n;
  float sum = 0;
  for (int i = 0; i < k; i++)
    sum += from_bf16(x[token * k + i]) * from_bf16(weights[i * n + column]);
  out[row * n + column] = gates[row] * sum;
}
