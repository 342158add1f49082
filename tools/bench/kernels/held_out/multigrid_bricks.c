// The same job as multigrid.c. A group loads a brick and its halo into shared memory. A thread sums
// its part of each plane once, and uses that for three points along z.

#include <gpuintrin.h>

#include "../dialect.h"

enum { WIDTH = 32, HEIGHT = 8, DEPTH = 8, PITCH = WIDTH + 2, PLANE = PITCH * (HEIGHT + 2) };

static inline int wrap(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }

KERNEL run(GLOBAL float *residual, GLOBAL const float *f, GLOBAL const float *u,
           GLOBAL const float *coefficients, int nx, int ny, int nz) {
  SHARED float brick[(DEPTH + 2) * PLANE];
  int tx = THREAD(0), ty = THREAD(1), bricks = ny / HEIGHT;
  int left = GROUP(0) * WIDTH, top = GROUP(1) % bricks * HEIGHT, front = GROUP(1) / bricks * DEPTH;
  for (int i = ty * WIDTH + tx; i < (DEPTH + 2) * PLANE; i += WIDTH * HEIGHT) {
    int x = wrap(left + i % PITCH - 1, nx), y = wrap(top + i % PLANE / PITCH - 1, ny);
    brick[i] = u[(wrap(front + i / PLANE - 1, nz) * ny + y) * nx + x];
  }
  SYNC();
  float centre = coefficients[0], face = coefficients[1];
  float edge = coefficients[2], corner = coefficients[3];
  float older = 0, newer = 0;
  UNROLL
  for (int z = 0; z < DEPTH + 2; z++) {
    LOCAL const float *p = &brick[z * PLANE + (ty + 1) * PITCH + tx + 1];
    float sides = p[-1] + p[1] + p[-PITCH] + p[PITCH];
    float diagonals = p[-PITCH - 1] + p[-PITCH + 1] + p[PITCH - 1] + p[PITCH + 1];
    float across = face * p[0] + edge * sides + corner * diagonals;
    if (z >= 2) {
      int at = ((front + z - 2) * ny + top + ty) * nx + left + tx;
      residual[at] = f[at] - (older + across);
    }
    older = newer + centre * p[0] + face * sides + edge * diagonals;
    newer = across;
  }
}
