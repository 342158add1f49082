// The same job as rotary.c. Each access is of 16 bytes, which hold four pairs of half floats.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct ALIGNED(4) {
  f16 x, y;
} Half2;

typedef struct ALIGNED(16) {
  Half2 pairs[4];
} Half8;

// a * b + sign * c * d, in single precision.
static inline Half2 combine(Half2 a, Half2 b, float sign, Half2 c, Half2 d) {
  Half2 result;
  result.x = to_f16(from_f16(a.x) * from_f16(b.x) + sign * from_f16(c.x) * from_f16(d.x));
  result.y = to_f16(from_f16(a.y) * from_f16(b.y) + sign * from_f16(c.y) * from_f16(d.y));
  return result;
}

KERNEL run(GLOBAL Half8 *out, GLOBAL const Half8 *in, GLOBAL const Half8 *table,
           GLOBAL const int *positions, int heads, int head_size) {
  int token = GROUP(0), packs = head_size / 16;
  GLOBAL const Half8 *row = table + positions[token] * 2 * packs;
  for (int i = THREAD(0); i < heads * packs; i += THREADS(0)) {
    int pack = i % packs, at = (token * heads + i / packs) * 2 * packs + pack;
    Half8 cosine = row[pack], sine = row[packs + pack], a = in[at], b = in[at + packs], low, high;
    UNROLL
    for (int j = 0; j < 4; j++) {
      low.pairs[j] = combine(a.pairs[j], cosine.pairs[j], -1, b.pairs[j], sine.pairs[j]);
      high.pairs[j] = combine(b.pairs[j], cosine.pairs[j], 1, a.pairs[j], sine.pairs[j]);
    }
    out[at] = low;
    out[at + packs] = high;
  }
}
