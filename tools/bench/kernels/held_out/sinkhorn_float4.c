// The same job as sinkhorn.c, for whole tiles, in one pass. A thread loads a float4 from each of
// four rows, and rescales its sums once for all of them. Eight threads share a column.

#include <gpuintrin.h>

#include "../dialect.h"

enum { WIDTH = 32, SHARES = 8, BATCH = 4 };

KERNEL run(GLOBAL float *out, GLOBAL const float4 *costs, GLOBAL const float *potentials, int rows,
           int columns) {
  SHARED float tops[SHARES][4 * WIDTH];
  SHARED float sums[SHARES][4 * WIDTH];
  int tx = THREAD(0), ty = THREAD(1), problem = GROUP(1), fours = columns / 4;
  float top[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, sum[4] = {0};
  for (int base = ty; base < rows; base += SHARES * BATCH) {
    float terms[4][BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
      int row = problem * rows + base + i * SHARES;
      float4 cost = costs[row * fours + INDEX(0)];
      float potential = potentials[row];
      terms[0][i] = potential - cost.x;
      terms[1][i] = potential - cost.y;
      terms[2][i] = potential - cost.z;
      terms[3][i] = potential - cost.w;
    }
    UNROLL
    for (int c = 0; c < 4; c++) {
      float next = top[c];
      UNROLL
      for (int i = 0; i < BATCH; i++)
        next = fmaxf(next, terms[c][i]);
      sum[c] *= expf(top[c] - next);
      UNROLL
      for (int i = 0; i < BATCH; i++)
        sum[c] += expf(terms[c][i] - next);
      top[c] = next;
    }
  }
  UNROLL
  for (int c = 0; c < 4; c++) {
    tops[ty][4 * tx + c] = top[c];
    sums[ty][4 * tx + c] = sum[c];
  }
  SYNC();
  int t = ty * WIDTH + tx;
  if (t < 4 * WIDTH) {
    float highest = tops[0][t], total = 0;
    for (int share = 1; share < SHARES; share++)
      highest = fmaxf(highest, tops[share][t]);
    for (int share = 0; share < SHARES; share++)
      total += sums[share][t] * expf(tops[share][t] - highest);
    out[problem * columns + GROUP(0) * 4 * WIDTH + t] = -highest - logf(total);
  }
}
