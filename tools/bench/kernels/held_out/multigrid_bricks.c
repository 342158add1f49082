// The same job as multigrid.c, for whole bricks of 32 x 8 x 4 points, which go through shared
// memory. A thread takes four points along x, which share their sums across the other two axes.

#include <gpuintrin.h>

#include "../dialect.h"

enum { X = 32, Y = 8, Z = 4, ITEMS = 4, GROUP_SIZE = X * Y * Z / ITEMS };

KERNEL run(GLOBAL float4 *out, GLOBAL const float *u, GLOBAL const float4 *rhs,
           GLOBAL const float *weights, int nx, int ny) {
  SHARED float brick[Z + 2][Y + 2][X + 3];
  int x0 = GROUP(0) * X, y0 = GROUP(1) % (ny / Y) * Y, z0 = GROUP(1) / (ny / Y) * Z;
  for (int i = THREAD(0); i < (X + 2) * (Y + 2) * (Z + 2); i += GROUP_SIZE) {
    int x = i % (X + 2), y = i / (X + 2) % (Y + 2), z = i / ((X + 2) * (Y + 2));
    brick[z][y][x] = u[((z0 + z) * (ny + 2) + y0 + y) * (nx + 2) + x0 + x];
  }
  SYNC();
  int line = THREAD(0) / (X / ITEMS), x = THREAD(0) % (X / ITEMS) * ITEMS;
  int y = line % Y, z = line / Y;
  float centre = weights[0], face = weights[1], edge = weights[2], corner = weights[3];
  float level[ITEMS + 2], beside[ITEMS + 2];
  UNROLL
  for (int i = 0; i < ITEMS + 2; i++) {
    int c = x + i;
    float middle = brick[z + 1][y + 1][c];
    float cross =
        brick[z][y + 1][c] + brick[z + 2][y + 1][c] + brick[z + 1][y][c] + brick[z + 1][y + 2][c];
    float diagonal =
        brick[z][y][c] + brick[z][y + 2][c] + brick[z + 2][y][c] + brick[z + 2][y + 2][c];
    level[i] = centre * middle + face * cross + edge * diagonal;
    beside[i] = face * middle + edge * cross + corner * diagonal;
  }
  int at = (((z0 + z) * ny + y0 + y) * nx + x0 + x) / ITEMS;
  float4 r = rhs[at];
  r.x -= beside[0] + level[1] + beside[2];
  r.y -= beside[1] + level[2] + beside[3];
  r.z -= beside[2] + level[3] + beside[4];
  r.w -= beside[3] + level[4] + beside[5];
  out[at] = r;
}
