// The same job as column_moments.c, for whole tiles of columns and at least 16 rows. A thread takes
// a float4 from every 16th row, and the partial moments merge in a tree in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { ACROSS = 16, DOWN = 16 };

typedef struct {
  float mean[4], spread[4], count;
} Moments;

KERNEL run(GLOBAL float4 *out, GLOBAL const float4 *x, int rows, int columns) {
  SHARED Moments partial[DOWN][ACROSS];
  int tx = THREAD(0), ty = THREAD(1), quad = INDEX(0), quads = columns / 4, slice = GROUP(1);
  Moments own = {{0}, {0}, 0};
  for (int row = ty; row < rows; row += DOWN) {
    float4 loaded = x[(slice * rows + row) * quads + quad];
    float values[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
    own.count += 1;
    float share = 1 / own.count;
    UNROLL
    for (int i = 0; i < 4; i++) {
      float step = values[i] - own.mean[i];
      own.mean[i] += step * share;
      own.spread[i] += step * (values[i] - own.mean[i]);
    }
  }
  for (int active = DOWN / 2; active > 0; active /= 2) {
    if (ty >= active && ty < 2 * active)
      partial[ty][tx] = own;
    SYNC();
    if (ty < active) {
      Moments other = partial[ty + active][tx];
      float share = other.count / (own.count + other.count);
      UNROLL
      for (int i = 0; i < 4; i++) {
        float step = other.mean[i] - own.mean[i];
        own.mean[i] += step * share;
        own.spread[i] += other.spread[i] + step * step * own.count * share;
      }
      own.count += other.count;
    }
  }
  if (ty == 0) {
    float share = 1 / own.count;
    out[2 * slice * quads + quad] = make_float4(own.mean[0], own.mean[1], own.mean[2], own.mean[3]);
    out[(2 * slice + 1) * quads + quad] = make_float4(own.spread[0] * share, own.spread[1] * share,
                                                      own.spread[2] * share, own.spread[3] * share);
  }
}
