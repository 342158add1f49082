// The eight nearest points in space to each query. A thread keeps them in order by insertion.

#include <gpuintrin.h>

#include "../dialect.h"

enum { K = 8, TILE = 128 };

KERNEL run(GLOBAL int *nearest, GLOBAL const float4 *queries, GLOBAL const float4 *points, int n) {
  SHARED float4 tile[TILE];
  float4 query = queries[INDEX(0)];
  float distances[K];
  int indices[K];
  for (int i = 0; i < K; i++) {
    distances[i] = INFINITY;
    indices[i] = -1;
  }
  for (int start = 0; start < n; start += TILE) {
    tile[THREAD(0)] = points[start + THREAD(0)];
    SYNC();
    for (int j = 0; j < TILE; j++) {
      float x = tile[j].x - query.x, y = tile[j].y - query.y, z = tile[j].z - query.z;
      float distance = x * x + y * y + z * z;
      if (distance < distances[K - 1]) {
        int place = K - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
          distances[place] = distances[place - 1];
          indices[place] = indices[place - 1];
        }
        distances[place] = distance;
        indices[place] = start + j;
      }
    }
    SYNC();
  }
  for (int i = 0; i < K; i++)
    nearest[INDEX(0) * K + i] = indices[i];
}
