// Adds two arrays of bfloat16, with one access of 16 bytes for eight of them.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct ALIGNED(16) {
  bf16 items[8];
} Pack;

KERNEL run(GLOBAL bf16 *out, GLOBAL const bf16 *x, GLOBAL const bf16 *y, int n) {
  int first = INDEX(0) * 8;
  if (first >= n)
    return;
  Pack a = *(GLOBAL const Pack *)(x + first), b = *(GLOBAL const Pack *)(y + first), sum;
  for (int i = 0; i < 8; i++)
    sum.items[i] = to_bf16(from_bf16(a.items[i]) + from_bf16(b.items[i]));
  *(GLOBAL Pack *)(out + first) = sum;
}
