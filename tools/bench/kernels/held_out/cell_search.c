// The nearest point within a cell's width of each query, or -1, as in aligning point clouds. Points
// are sorted by cell, so the 27 cells around a query are nine runs of them.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const float *queries, GLOBAL const float4 *points,
           GLOBAL const int *starts, int count, int side, int cell_width) {
  int i = INDEX(0);
  if (i >= count)
    return;
  float x = queries[3 * i], y = queries[3 * i + 1], z = queries[3 * i + 2];
  float width = (float)cell_width, least = width * width;
  int cx = (int)(x / width), cy = (int)(y / width), cz = (int)(z / width), nearest = -1;
  for (int layer = max(cz - 1, 0); layer <= min(cz + 1, side - 1); layer++) {
    for (int row = max(cy - 1, 0); row <= min(cy + 1, side - 1); row++) {
      GLOBAL const int *cells = starts + (layer * side + row) * side;
      for (int j = cells[max(cx - 1, 0)], end = cells[min(cx + 2, side)]; j < end; j++) {
        float4 point = points[j];
        float dx = point.x - x, dy = point.y - y, dz = point.z - z;
        float distance = dx * dx + dy * dy + dz * dz;
        if (distance < least) {
          least = distance;
          nearest = j;
        }
      }
    }
  }
  out[i] = nearest;
}
