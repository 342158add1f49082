// The scattering pass of a radix sort on four bits. A thread counts the digits of its eight keys in
// counters of its own; a scan of all counters then ranks each key within the group. `offsets`
// holds, for each group and digit, what turns that rank into a place in the output.

#include <gpuintrin.h>

#include "../dialect.h"

enum { DIGITS = 16, ITEMS = 8, GROUP_SIZE = 128 };

KERNEL run(GLOBAL unsigned *out, GLOBAL const unsigned *in, GLOBAL const int *offsets, int shift) {
  SHARED int counters[DIGITS * GROUP_SIZE];
  SHARED int totals[GROUP_SIZE];
  SHARED unsigned sorted[ITEMS * GROUP_SIZE];
  int t = THREAD(0);
  UNROLL
  for (int digit = 0; digit < DIGITS; digit++)
    counters[digit * GROUP_SIZE + t] = 0;
  unsigned keys[ITEMS];
  int ranks[ITEMS];
  UNROLL
  for (int i = 0; i < ITEMS; i++) {
    keys[i] = in[INDEX(0) * ITEMS + i];
    ranks[i] = counters[(keys[i] >> shift) % DIGITS * GROUP_SIZE + t]++;
  }
  SYNC();

  int total = 0;
  UNROLL
  for (int i = 0; i < DIGITS; i++)
    total += counters[t * DIGITS + i];
  totals[t] = total;
  SYNC();
  for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
    int earlier = t >= distance ? totals[t - distance] : 0;
    SYNC();
    totals[t] += earlier;
    SYNC();
  }
  int before = totals[t] - total;
  UNROLL
  for (int i = 0; i < DIGITS; i++) {
    int count = counters[t * DIGITS + i];
    counters[t * DIGITS + i] = before;
    before += count;
  }
  SYNC();

  UNROLL
  for (int i = 0; i < ITEMS; i++)
    sorted[counters[(keys[i] >> shift) % DIGITS * GROUP_SIZE + t] + ranks[i]] = keys[i];
  SYNC();
  UNROLL
  for (int i = 0; i < ITEMS; i++) {
    int rank = i * GROUP_SIZE + t;
    unsigned key = sorted[rank];
    out[offsets[GROUP(0) * DIGITS + (key >> shift) % DIGITS] + rank] = key;
  }
}
