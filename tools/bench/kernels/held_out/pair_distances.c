// Counts the pairs of atoms at each distance in a periodic box, for a radial distribution function.
// A group takes two tiles of atoms, and has its bins in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 128, BINS = 256 };

static inline float wrapped(float gap, float side) {
  gap = fabsf(gap);
  return gap > 0.5f * side ? side - gap : gap;
}

KERNEL run(GLOBAL unsigned *out, GLOBAL const float4 *atoms, int n, int box) {
  SHARED float4 others[TILE];
  SHARED unsigned bins[BINS];
  if (GROUP(1) > GROUP(0))
    return;
  int t = THREAD(0), i = INDEX(0), first = GROUP(1) * TILE;
  for (int bin = t; bin < BINS; bin += TILE)
    bins[bin] = 0;
  if (first + t < n)
    others[t] = atoms[first + t];
  SYNC();
  if (i < n) {
    float4 own = atoms[i];
    float side = (float)box;
    for (int j = 0, end = min(TILE, i - first); j < end; j++) {
      float dx = wrapped(own.x - others[j].x, side), dy = wrapped(own.y - others[j].y, side);
      float dz = wrapped(own.z - others[j].z, side);
      // The half keeps whole squares off the edges of bins, where square roots may differ.
      float square = dx * dx + dy * dy + dz * dz + 0.5f;
      if (square < BINS * BINS)
        ATOMIC_ADD(&bins[(int)sqrtf(square)], 1u);
    }
  }
  SYNC();
  for (int bin = t; bin < BINS; bin += TILE)
    if (bins[bin] != 0)
      ATOMIC_ADD(&out[bin], bins[bin]);
}
