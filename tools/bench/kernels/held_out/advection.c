// A step of upwind advection with limited slopes, as of a tracer in an ocean model, with one thread
// for each cell. The inputs have a halo of two, and a cell's speeds are those at its lower faces.

#include <gpuintrin.h>

#include "../dialect.h"

static inline float minmod(float a, float b) {
  return a * b <= 0 ? 0 : fabsf(a) < fabsf(b) ? a : b;
}

// What crosses the face between b and c.
static inline float flux(float speed, float a, float b, float c, float d) {
  return speed * (speed > 0 ? b + 0.5f * minmod(b - a, c - b) : c - 0.5f * minmod(c - b, d - c));
}

static inline float outflow(GLOBAL const float *q, GLOBAL const float *speed, int stride) {
  return flux(speed[stride], q[-stride], q[0], q[stride], q[2 * stride]) -
         flux(speed[0], q[-2 * stride], q[-stride], q[0], q[stride]);
}

KERNEL run(GLOBAL float *out, GLOBAL const float *q, GLOBAL const float *u, GLOBAL const float *v,
           GLOBAL const float *w, int nx, int ny) {
  int x = INDEX(0), y = INDEX(1) % ny, z = INDEX(1) / ny;
  if (x >= nx)
    return;
  int pitch = nx + 4, plane = pitch * (ny + 4), at = (z + 2) * plane + (y + 2) * pitch + x + 2;
  out[(z * ny + y) * nx + x] = q[at] - outflow(q + at, u + at, 1) - outflow(q + at, v + at, pitch) -
                               outflow(q + at, w + at, plane);
}
