// Moves particles whose position and velocity are records of four floats.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct __attribute__((aligned(16))) {
  float x, y, z, w;
} Vector;

KERNEL run(GLOBAL Vector *out, GLOBAL const Vector *positions, GLOBAL const Vector *velocities,
           int n) {
  int i = INDEX(0);
  if (i >= n)
    return;
  Vector p = positions[i], v = velocities[i];
  out[i] = (Vector){p.x + 0.5f * v.x, p.y + 0.5f * v.y, p.z + 0.5f * v.z, p.w + 0.5f * v.w};
}
