// The residual of a 27-point operator, as in a multigrid solver, with one thread for each point.
// The solution has ghost cells. The weights are for the centre, faces, edges and corners.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *u, GLOBAL const float *rhs,
           GLOBAL const float *weights, int nx, int ny) {
  int x = INDEX(0), y = INDEX(1) % ny, z = INDEX(1) / ny;
  if (x >= nx)
    return;
  int pitch = nx + 2, plane = pitch * (ny + 2), centre = (z + 1) * plane + (y + 1) * pitch + x + 1;
  float sum = 0;
  for (int dz = -1; dz <= 1; dz++)
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        sum += weights[dx * dx + dy * dy + dz * dz] * u[centre + dz * plane + dy * pitch + dx];
  int at = (z * ny + y) * nx + x;
  out[at] = rhs[at] - sum;
}
