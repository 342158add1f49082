// The Hough transform of edge points, whose coordinates are the halves of a word. A group takes an
// angle, counts the votes for each distance in shared memory, and keeps only the local peaks.

#include <gpuintrin.h>

#include "../dialect.h"

enum { BINS = 2048, FRACTION = 14 };

KERNEL run(GLOBAL int *out, GLOBAL const unsigned *points, GLOBAL const int *directions, int n,
           int threshold) {
  SHARED int votes[BINS + 2];
  for (int i = THREAD(0); i < BINS + 2; i += THREADS(0))
    votes[i] = 0;
  SYNC();
  int angle = GROUP(0), cosine = directions[2 * angle], sine = directions[2 * angle + 1];
  int origin = (BINS + 1) << (FRACTION - 1);
  for (int i = THREAD(0); i < n; i += THREADS(0)) {
    int x = (int)(points[i] & 0xffff), y = (int)(points[i] >> 16);
    ATOMIC_ADD(&votes[((x * cosine + y * sine + origin) >> FRACTION) + 1], 1);
  }
  SYNC();
  for (int i = THREAD(0); i < BINS; i += THREADS(0)) {
    int count = votes[i + 1];
    out[angle * BINS + i] =
        count >= threshold && count > votes[i] && count >= votes[i + 2] ? count : 0;
  }
}
