// The residual f - A u of a 27-point operator in a periodic box, as in a multigrid solver. The four
// coefficients are for the centre, the faces, the edges and the corners.

#include <gpuintrin.h>

#include "../dialect.h"

static inline int wrap(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }

KERNEL run(GLOBAL float *residual, GLOBAL const float *f, GLOBAL const float *u,
           GLOBAL const float *coefficients, int nx, int ny, int nz) {
  int x = INDEX(0), y = INDEX(1) % ny, z = INDEX(1) / ny;
  float sum = 0;
  for (int dz = -1; dz <= 1; dz++)
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        sum += coefficients[dx * dx + dy * dy + dz * dz] *
               u[(wrap(z + dz, nz) * ny + wrap(y + dy, ny)) * nx + wrap(x + dx, nx)];
  int at = (z * ny + y) * nx + x;
  residual[at] = f[at] - sum;
}
