// Merges two sorted arrays. A thread takes one key, and finds its rank in the other array by
// bisection. Of equal keys, those of the first array come first.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, GLOBAL const int *a, GLOBAL const int *b, int a_count, int b_count) {
  int i = INDEX(0);
  if (i >= a_count + b_count)
    return;
  int is_first = i < a_count, own = is_first ? i : i - a_count, key = is_first ? a[own] : b[own];
  GLOBAL const int *other = is_first ? b : a;
  int low = 0, high = is_first ? b_count : a_count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (is_first ? other[middle] < key : other[middle] <= key)
      low = middle + 1;
    else
      high = middle;
  }
  out[own + low] = key;
}
