// The same job as token_pooling.c, for whole tiles of columns. A thread loads four columns at once
// from every eighth token, and the candidates meet in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { PACK = 4, ACROSS = 32, DOWN = 8, TILE = ACROSS * PACK };

typedef struct ALIGNED(8) {
  f16 at[PACK];
} Half4;

KERNEL run(GLOBAL int *out, GLOBAL const Half4 *in, GLOBAL const int *lengths, int padded,
           int width) {
  SHARED float bests[DOWN][TILE];
  SHARED int winners[DOWN][TILE];
  int sequence = GROUP(1), length = lengths[sequence], packs = width / PACK;
  float best[PACK] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  int winner[PACK] = {0};
  in += sequence * padded * packs + INDEX(0);
  for (int token = THREAD(1); token < length; token += DOWN) {
    Half4 pack = in[token * packs];
    UNROLL
    for (int j = 0; j < PACK; j++) {
      float value = from_f16(pack.at[j]);
      winner[j] = value > best[j] ? token : winner[j];
      best[j] = fmaxf(best[j], value);
    }
  }
  UNROLL
  for (int j = 0; j < PACK; j++) {
    bests[THREAD(1)][THREAD(0) * PACK + j] = best[j];
    winners[THREAD(1)][THREAD(0) * PACK + j] = winner[j];
  }
  SYNC();
  int t = THREAD(1) * ACROSS + THREAD(0);
  if (t < TILE) {
    float top = bests[0][t];
    int first = winners[0][t];
    for (int other = 1; other < DOWN; other++) {
      if (bests[other][t] > top || (bests[other][t] == top && winners[other][t] < first)) {
        top = bests[other][t];
        first = winners[other][t];
      }
    }
    out += sequence * 2 * width + GROUP(0) * TILE + t;
    out[0] = (int)(FloatBits){.value = top}.bits;
    out[width] = first;
  }
}
