// The nearest vector to each query in a database under product quantisation. A group tabulates its
// query's distances to the centres of every part, and then sums an entry for each byte of a code.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256, PARTS = 16, CENTRES = 256, WIDTH = 4 };

KERNEL run(GLOBAL int *out, GLOBAL const unsigned *codes, GLOBAL const float *centres,
           GLOBAL const float *queries, int n) {
  SHARED float table[PARTS][CENTRES], bests[GROUP_SIZE];
  SHARED int winners[GROUP_SIZE];
  int t = THREAD(0);
  queries += GROUP(0) * PARTS * WIDTH;
  for (int i = t; i < PARTS * CENTRES; i += GROUP_SIZE) {
    float distance = 0;
    for (int d = 0; d < WIDTH; d++) {
      float gap = queries[i / CENTRES * WIDTH + d] - centres[i * WIDTH + d];
      distance += gap * gap;
    }
    table[i / CENTRES][i % CENTRES] = distance;
  }
  SYNC();
  float best = INFINITY;
  int winner = n;
  for (int i = t; i < n; i += GROUP_SIZE) {
    float distance = 0;
    UNROLL
    for (int part = 0; part < PARTS; part += 4) {
      unsigned word = codes[(i * PARTS + part) / 4];
      distance += table[part][word & 255] + table[part + 1][word >> 8 & 255] +
                  table[part + 2][word >> 16 & 255] + table[part + 3][word >> 24];
    }
    if (distance < best) {
      best = distance;
      winner = i;
    }
  }
  bests[t] = best;
  winners[t] = winner;
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    SYNC();
    if (t < active) {
      float other = bests[t + active];
      if (other < best || (other == best && winners[t + active] < winner)) {
        bests[t] = best = other;
        winners[t] = winner = winners[t + active];
      }
    }
  }
  if (t == 0)
    out[GROUP(0)] = winner;
}
