// Drops a share of the activations at random, and adds the rest to a residual. One call of the
// Philox generator serves four elements, which are a grid apart so that accesses coalesce.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct {
  unsigned words[4];
} Counter;

static inline Counter philox(Counter c, unsigned low_key, unsigned high_key) {
  UNROLL
  for (int turn = 0; turn < 10; turn++) {
    unsigned long a = 0xd2511f53ul * c.words[0], b = 0xcd9e8d57ul * c.words[2];
    c = (Counter){{(unsigned)(b >> 32) ^ c.words[1] ^ low_key, (unsigned)b,
                   (unsigned)(a >> 32) ^ c.words[3] ^ high_key, (unsigned)a}};
    low_key += 0x9e3779b9u;
    high_key += 0xbb67ae85u;
  }
  return c;
}

KERNEL run(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *residual, int n, int seed,
           int percent) {
  unsigned limit = (unsigned)percent * (~0u / 100), call = 0;
  float scale = 100 / (float)(100 - percent);
  for (int base = INDEX(0); base < n; base += 4 * GRID_THREADS(0)) {
    Counter chances = philox((Counter){{call++, 0, (unsigned)INDEX(0), 0}}, (unsigned)seed, 0);
    UNROLL
    for (int j = 0; j < 4; j++) {
      int i = base + j * GRID_THREADS(0);
      if (i < n)
        out[i] = residual[i] + x[i] * (chances.words[j] >= limit ? scale : 0);
    }
  }
}
