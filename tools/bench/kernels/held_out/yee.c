// The magnetic half of a time step of Maxwell's equations on a staggered grid, with a coefficient
// for each cell. The components are stored one after another, and are zero beyond the box.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *next, GLOBAL const float *h, GLOBAL const float *e,
           GLOBAL const float *rates, int nx, int ny, int nz) {
  int x = INDEX(0), y = INDEX(1) % ny, z = INDEX(1) / ny;
  if (x >= nx || z >= nz)
    return;
  int plane = nx * ny, cells = plane * nz, i = z * plane + y * nx + x;
  GLOBAL const float *ex = e, *ey = e + cells, *ez = e + 2 * cells;
  float dey_dx = (x + 1 < nx ? ey[i + 1] : 0) - ey[i];
  float dez_dx = (x + 1 < nx ? ez[i + 1] : 0) - ez[i];
  float dex_dy = (y + 1 < ny ? ex[i + nx] : 0) - ex[i];
  float dez_dy = (y + 1 < ny ? ez[i + nx] : 0) - ez[i];
  float dex_dz = (z + 1 < nz ? ex[i + plane] : 0) - ex[i];
  float dey_dz = (z + 1 < nz ? ey[i + plane] : 0) - ey[i];
  float rate = rates[i];
  next[i] = h[i] - rate * (dez_dy - dey_dz);
  next[cells + i] = h[cells + i] - rate * (dex_dz - dez_dx);
  next[2 * cells + i] = h[2 * cells + i] - rate * (dey_dx - dex_dy);
}
