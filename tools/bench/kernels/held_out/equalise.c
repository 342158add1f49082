// The look-up table of each tile of an image, for contrast-limited equalisation. A group counts the
// tile's bytes, spreads what is above the limit over all bins, and accumulates them.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BINS = 256 };

KERNEL run(GLOBAL unsigned char *tables, GLOBAL const unsigned char *image, int width,
           int tile_width, int tile_height, int limit) {
  SHARED int bins[BINS];
  SHARED int excess;
  int t = THREAD(1) * THREADS(0) + THREAD(0);
  bins[t] = 0;
  if (t == 0)
    excess = 0;
  SYNC();
  image += GROUP(1) * tile_height * width + GROUP(0) * tile_width;
  for (int y = THREAD(1); y < tile_height; y += THREADS(1))
    for (int x = THREAD(0); x < tile_width; x += THREADS(0))
      ATOMIC_ADD(&bins[image[y * width + x]], 1);
  SYNC();
  int count = bins[t];
  if (count > limit)
    ATOMIC_ADD(&excess, count - limit);
  SYNC();
  bins[t] = min(count, limit) + excess / BINS + (t < excess % BINS);
  SYNC();
  // Each step adds the total of the lower half of a block to all of its upper half.
  for (int size = 1; size < BINS; size *= 2) {
    if (t & size)
      bins[t] += bins[(t & -size) - 1];
    SYNC();
  }
  int tile = GROUP(1) * (width / tile_width) + GROUP(0), pixels = tile_width * tile_height;
  tables[tile * BINS + t] = (bins[t] * (BINS - 1) + pixels / 2) / pixels;
}
