// The pressure force on each particle of a fluid, and then its density. A thread walks its own list
// of neighbours, which is long where the fluid is dense. A particle is a position and a pressure.

#include <gpuintrin.h>

#include "../dialect.h"

#define RADIUS 0.055f

KERNEL run(GLOBAL float4 *out, GLOBAL const int *starts, GLOBAL const int *neighbours,
           GLOBAL const float4 *particles, int n) {
  int i = INDEX(0);
  if (i >= n)
    return;
  float4 own = particles[i], sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  for (int entry = starts[i], end = starts[i + 1]; entry < end; entry++) {
    float4 other = particles[neighbours[entry]];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    float square = dx * dx + dy * dy + dz * dz + 1e-8f;
    if (square < RADIUS * RADIUS) {
      float inverse = rsqrtf(square), overlap = 1 - square * inverse * (1 / RADIUS);
      float push = (own.w + other.w) * overlap * overlap * inverse;
      sum.x += push * dx;
      sum.y += push * dy;
      sum.z += push * dz;
      sum.w += overlap * overlap * overlap;
    }
  }
  out[i] = sum;
}
