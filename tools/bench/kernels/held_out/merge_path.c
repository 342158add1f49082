// The same job as merge.c. Searches along diagonals cut the result into a tile for each group, and
// then into nine consecutive keys for each thread, which merges them from shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128, ITEMS = 9, TILE = GROUP_SIZE * ITEMS };

// Defines a search for how many of the first `diagonal` results come from `a`.
#define DEFINE_SPLIT(name, pointer)                                                                \
  static inline int name(pointer a, int a_count, pointer b, int b_count, int diagonal) {           \
    int low = max(0, diagonal - b_count), high = min(diagonal, a_count);                           \
    while (low < high) {                                                                           \
      int middle = (low + high) / 2;                                                               \
      if (a[middle] <= b[diagonal - 1 - middle])                                                   \
        low = middle + 1;                                                                          \
      else                                                                                         \
        high = middle;                                                                             \
    }                                                                                              \
    return low;                                                                                    \
  }

DEFINE_SPLIT(split_global, GLOBAL const int *)
DEFINE_SPLIT(split_shared, LOCAL const int *)

KERNEL run(GLOBAL int *out, GLOBAL const int *a, GLOBAL const int *b, int a_count, int b_count) {
  SHARED int keys[TILE], cuts[2];
  int t = THREAD(0), begin = GROUP(0) * TILE, count = min(TILE, a_count + b_count - begin);
  if (t < 2)
    cuts[t] = split_global(a, a_count, b, b_count, begin + t * count);
  SYNC();
  int a_begin = cuts[0], b_begin = begin - a_begin, from_a = cuts[1] - a_begin;
  for (int i = t; i < count; i += GROUP_SIZE)
    keys[i] = i < from_a ? a[a_begin + i] : b[b_begin + i - from_a];
  SYNC();
  int diagonal = min(t * ITEMS, count);
  int left = split_shared(keys, from_a, keys + from_a, count - from_a, diagonal);
  int right = from_a + diagonal - left, merged[ITEMS];
  int left_key = keys[min(left, count - 1)], right_key = keys[min(right, count - 1)];
  UNROLL
  for (int i = 0; i < ITEMS; i++) {
    if (right >= count || (left < from_a && left_key <= right_key)) {
      merged[i] = left_key;
      left_key = keys[min(++left, count - 1)];
    } else {
      merged[i] = right_key;
      right_key = keys[min(++right, count - 1)];
    }
  }
  SYNC();
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    keys[t * ITEMS + i] = merged[i];
  SYNC();
  for (int i = t; i < count; i += GROUP_SIZE)
    out[begin + i] = keys[i];
}
