// A four-way pass of a radix sort of floats. One scan of four counters packed in 64 bits ranks the
// keys, which are ordered in shared memory and leave in runs. `starts` has each run's place.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256, ITEMS = 4, TILE = GROUP_SIZE * ITEMS, DIGITS = 4 };

typedef unsigned long Counters;

// Flips bits so that floats are in the order of unsigned integers.
static inline int digit_of(unsigned key, int shift) {
  return (int)((key ^ (-(key >> 31) | 0x80000000u)) >> shift & (DIGITS - 1));
}

static inline int counter(Counters counters, int digit) {
  return (int)(counters >> 16 * digit & 0xffff);
}

KERNEL run(GLOBAL unsigned *out, GLOBAL const unsigned *keys, GLOBAL const int *starts, int shift) {
  SHARED Counters scan[2][GROUP_SIZE];
  SHARED unsigned ordered[TILE];
  int t = THREAD(0), side = 0;
  unsigned own[ITEMS];
  Counters counts = 0;
  UNROLL
  for (int j = 0; j < ITEMS; j++) {
    own[j] = keys[INDEX(0) * ITEMS + j];
    counts += (Counters)1 << 16 * digit_of(own[j], shift);
  }
  Counters sum = scan[0][t] = counts;
  SYNC();
  for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
    if (t >= distance)
      sum += scan[side][t - distance];
    side ^= 1;
    scan[side][t] = sum;
    SYNC();
  }
  Counters totals = scan[side][GROUP_SIZE - 1];
  Counters runs = (totals << 16) + (totals << 32) + (totals << 48), places = runs + sum - counts;
  UNROLL
  for (int j = 0; j < ITEMS; j++) {
    int digit = digit_of(own[j], shift);
    ordered[counter(places, digit)] = own[j];
    places += (Counters)1 << 16 * digit;
  }
  SYNC();
  for (int i = t; i < TILE; i += GROUP_SIZE) {
    int digit = digit_of(ordered[i], shift);
    out[starts[GROUP(0) * DIGITS + digit] + i - counter(runs, digit)] = ordered[i];
  }
}
