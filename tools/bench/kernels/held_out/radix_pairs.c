// An 8-bit pass of a radix sort of keys with values. Threads with the same digit find one another
// by setting their bits in its mask, and the bits below a thread's own are its rank. `starts` has
// the first place of each digit of each group. The values follow all the keys in the output.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256, DIGITS = 256, WORDS = GROUP_SIZE / 32, ROUNDS = 8 };

KERNEL run(GLOBAL unsigned *out, GLOBAL const unsigned *keys, GLOBAL const unsigned *values,
           GLOBAL const int *starts, int n, int shift) {
  SHARED unsigned masks[WORDS][DIGITS];
  SHARED int places[WORDS][DIGITS];
  int t = THREAD(0), word = t / 32, next = starts[GROUP(0) * DIGITS + t];
  unsigned bit = 1u << t % 32;
  for (int turn = 0; turn < ROUNDS; turn++) {
    int i = (GROUP(0) * ROUNDS + turn) * GROUP_SIZE + t;
    unsigned key = i < n ? keys[i] : 0, digit = key >> shift & (DIGITS - 1);
    UNROLL
    for (int w = 0; w < WORDS; w++)
      masks[w][t] = 0;
    SYNC();
    if (i < n)
      ATOMIC_OR(&masks[word][digit], bit);
    SYNC();
    UNROLL
    for (int w = 0; w < WORDS; w++) {
      places[w][t] = next;
      next += POPCOUNT(masks[w][t]);
    }
    SYNC();
    if (i < n) {
      int place = places[word][digit] + POPCOUNT(masks[word][digit] & (bit - 1));
      out[place] = key;
      out[n + place] = values[i];
    }
    SYNC();
  }
}
