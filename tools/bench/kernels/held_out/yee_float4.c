// The same job as yee.c. A thread takes four cells along x as a float4, and finds their neighbours
// on that axis by shifting it.

#include <gpuintrin.h>

#include "../dialect.h"

static inline float4 minus(float4 a, float4 b) {
  return make_float4(a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w);
}

static inline float4 along_x(float4 a, float after) {
  return minus(make_float4(a.y, a.z, a.w, after), a);
}

static inline float4 advance(float4 h, float4 rate, float4 a, float4 b) {
  float4 curl = minus(a, b);
  return minus(h, make_float4(rate.x * curl.x, rate.y * curl.y, rate.z * curl.z, rate.w * curl.w));
}

KERNEL run(GLOBAL float4 *next, GLOBAL const float4 *h, GLOBAL const float4 *e,
           GLOBAL const float4 *rates, int nx, int ny, int nz) {
  int x = INDEX(0), y = INDEX(1) % ny, z = INDEX(1) / ny, row = nx / 4;
  if (x >= row || z >= nz)
    return;
  int plane = row * ny, cells = plane * nz, i = z * plane + y * row + x;
  float4 ex = e[i], ey = e[cells + i], ez = e[2 * cells + i], rate = rates[i];
  float4 zero = make_float4(0, 0, 0, 0), ex_y = zero, ez_y = zero, ex_z = zero, ey_z = zero;
  float ey_x = 0, ez_x = 0;
  if (x + 1 < row) {
    ey_x = e[cells + i + 1].x;
    ez_x = e[2 * cells + i + 1].x;
  }
  if (y + 1 < ny) {
    ex_y = e[i + row];
    ez_y = e[2 * cells + i + row];
  }
  if (z + 1 < nz) {
    ex_z = e[i + plane];
    ey_z = e[cells + i + plane];
  }
  next[i] = advance(h[i], rate, minus(ez_y, ez), minus(ey_z, ey));
  next[cells + i] = advance(h[cells + i], rate, minus(ex_z, ex), along_x(ez, ez_x));
  next[2 * cells + i] = advance(h[2 * cells + i], rate, along_x(ey, ey_x), minus(ex_y, ex));
}
