// A 6-bit pass of a radix sort of 64-bit keys, such as Morton codes. Each 32 keys have counters of
// their own, and a thread ranks its key among them by comparing their digits, four to a word.
// `starts` has the first place of each digit of each group.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256, DIGITS = 64, ROWS = GROUP_SIZE / 32, ROUNDS = 4 };

KERNEL run(GLOBAL unsigned long *out, GLOBAL const unsigned long *keys, GLOBAL const int *starts,
           int n, int shift) {
  SHARED int counts[ROWS][DIGITS];
  SHARED unsigned digits[ROWS][8];
  int t = THREAD(0), row = t / 32, column = t % 32;
  int next = t < DIGITS ? starts[GROUP(0) * DIGITS + t] : 0;
  for (int turn = 0; turn < ROUNDS; turn++) {
    int i = (GROUP(0) * ROUNDS + turn) * GROUP_SIZE + t;
    unsigned long key = i < n ? keys[i] : ~0ul;
    unsigned digit = (unsigned)(key >> shift) & (DIGITS - 1);
    counts[row][column] = 0;
    counts[row][column + 32] = 0;
    ((LOCAL unsigned char *)digits)[t] = (unsigned char)digit;
    SYNC();
    ATOMIC_ADD(&counts[row][digit], 1);
    int rank = 0;
    UNROLL
    for (int word = 0; word < 8; word++) {
      unsigned equal = (0x80808080u - (digits[row][word] ^ digit * 0x01010101u)) & 0x80808080u;
      int earlier = column - 4 * word;
      if (earlier > 0)
        rank += POPCOUNT(equal << 8 * max(4 - earlier, 0));
    }
    SYNC();
    if (t < DIGITS) {
      UNROLL
      for (int r = 0; r < ROWS; r++) {
        int count = counts[r][t];
        counts[r][t] = next;
        next += count;
      }
    }
    SYNC();
    if (i < n)
      out[counts[row][digit] + rank] = key;
    SYNC();
  }
}
