// The same job as advection.c, for whole tiles, with each flux worked out once. Those within a
// plane pass through shared memory, and the one along z stays in a register for the next plane.

#include <gpuintrin.h>

#include "../dialect.h"

enum { WIDTH = 32, HEIGHT = 8, PLANES = 12 };

static inline float minmod(float a, float b) {
  return a * b <= 0 ? 0 : fabsf(a) < fabsf(b) ? a : b;
}

// What crosses the face between b and c.
static inline float flux(float speed, float a, float b, float c, float d) {
  return speed * (speed > 0 ? b + 0.5f * minmod(b - a, c - b) : c - 0.5f * minmod(c - b, d - c));
}

KERNEL run(GLOBAL float *out, GLOBAL const float *q, GLOBAL const float *u, GLOBAL const float *v,
           GLOBAL const float *w, int nx, int ny) {
  SHARED float tile[HEIGHT + 4][WIDTH + 4];
  SHARED float west[HEIGHT][WIDTH + 1];
  SHARED float south[HEIGHT + 1][WIDTH];
  int tx = THREAD(0), ty = THREAD(1), x = INDEX(0), y = INDEX(1) % ny;
  int first = GROUP(1) / (ny / HEIGHT) * PLANES;
  int pitch = nx + 4, plane = pitch * (ny + 4), at = (first + 2) * plane + (y + 2) * pitch + x + 2;
  float below = q[at - plane], own = q[at], above = q[at + plane];
  float bottom = flux(w[at], q[at - 2 * plane], below, own, above);
  for (int z = first; z < first + PLANES; z++, at += plane) {
    tile[ty + 2][tx + 2] = own;
    if (tx < 2) {
      tile[ty + 2][tx] = q[at - 2];
      tile[ty + 2][tx + WIDTH + 2] = q[at + WIDTH];
    }
    if (ty < 2) {
      tile[ty][tx + 2] = q[at - 2 * pitch];
      tile[ty + HEIGHT + 2][tx + 2] = q[at + HEIGHT * pitch];
    }
    SYNC();
    LOCAL const float *row = &tile[ty + 2][tx];
    west[ty][tx] = flux(u[at], row[0], row[1], own, row[3]);
    if (tx == WIDTH - 1)
      west[ty][WIDTH] = flux(u[at + 1], row[1], own, row[3], row[4]);
    float before = tile[ty + 1][tx + 2], after = tile[ty + 3][tx + 2];
    south[ty][tx] = flux(v[at], tile[ty][tx + 2], before, own, after);
    if (ty == HEIGHT - 1)
      south[HEIGHT][tx] = flux(v[at + pitch], before, own, after, tile[ty + 4][tx + 2]);
    SYNC();
    float beyond = q[at + 2 * plane], top = flux(w[at + plane], below, own, above, beyond);
    out[(z * ny + y) * nx + x] = own - (west[ty][tx + 1] - west[ty][tx]) -
                                 (south[ty + 1][tx] - south[ty][tx]) - (top - bottom);
    below = own;
    own = above;
    above = beyond;
    bottom = top;
  }
}
