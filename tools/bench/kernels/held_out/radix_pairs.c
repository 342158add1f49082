// Scatters keys and their values by a digit of eight bits, keeping their order. Each thread sets
// its bit in the mask of its digit, and the bits below that give its rank. `starts` has the first
// place of each digit for each group. The values go after the n keys.

#include <gpuintrin.h>

#include "../dialect.h"

enum { DIGITS = 256, GROUP_SIZE = DIGITS, WORDS = GROUP_SIZE / 32 };

KERNEL run(GLOBAL unsigned *out, GLOBAL const unsigned *keys, GLOBAL const unsigned *values,
           GLOBAL const int *starts, int n, int tiles, int shift) {
  SHARED unsigned masks[WORDS][DIGITS];
  SHARED int next[DIGITS];
  int t = THREAD(0), own_word = t / 32;
  unsigned own_bit = 1u << t % 32;
  next[t] = starts[GROUP(0) * DIGITS + t];
  for (int tile = 0; tile < tiles; tile++) {
    for (int word = 0; word < WORDS; word++)
      masks[word][t] = 0;
    SYNC();
    int i = (GROUP(0) * tiles + tile) * GROUP_SIZE + t;
    unsigned key = keys[i], digit = key >> shift & (DIGITS - 1);
    int start = next[digit];
    ATOMIC_OR(&masks[own_word][digit], own_bit);
    SYNC();
    int rank = __builtin_popcount(masks[own_word][digit] & (own_bit - 1)), count = 0;
    for (int word = 0; word < WORDS; word++) {
      int matches = __builtin_popcount(masks[word][digit]);
      rank += word < own_word ? matches : 0;
      count += matches;
    }
    out[start + rank] = key;
    out[n + start + rank] = values[i];
    if (rank == count - 1)
      next[digit] = start + count;
    SYNC();
  }
}
