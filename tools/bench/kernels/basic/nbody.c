// The acceleration of each body by all others.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct {
  float x, y, z, mass;
} Body;

KERNEL run(GLOBAL float *out, GLOBAL const Body *bodies, int n) {
  int i = INDEX(0);
  Body own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float pull = bodies[j].mass * inverse * inverse * inverse;
    ax += dx * pull;
    ay += dy * pull;
    az += dz * pull;
  }
  out[3 * i] = ax;
  out[3 * i + 1] = ay;
  out[3 * i + 2] = az;
}
