// A batch of Fourier transforms of 1,024 points, by Stockham's method with radix four. A thread
// does one butterfly of each stage in registers, and the stages meet in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { POINTS = 1024, QUARTER = POINTS / 4 };

typedef struct ALIGNED(8) {
  float x, y;
} Complex;

static inline Complex plus(Complex a, Complex b) { return (Complex){a.x + b.x, a.y + b.y}; }
static inline Complex minus(Complex a, Complex b) { return (Complex){a.x - b.x, a.y - b.y}; }

static inline Complex times(Complex a, Complex b) {
  return (Complex){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

KERNEL run(GLOBAL Complex *out, GLOBAL const Complex *in, GLOBAL const Complex *twiddles) {
  SHARED Complex stage[POINTS];
  int t = THREAD(0), start = GROUP(0) * POINTS + t;
  Complex v[4];
  UNROLL
  for (int i = 0; i < 4; i++)
    v[i] = in[start + i * QUARTER];
  for (int size = 1; size < POINTS; size *= 4) {
    int phase = t & (size - 1), to = 4 * (t - phase) + phase;
    UNROLL
    for (int i = 1; i < 4; i++)
      v[i] = times(v[i], twiddles[i * phase * (QUARTER / size)]);
    Complex a = plus(v[0], v[2]), b = minus(v[0], v[2]), c = plus(v[1], v[3]);
    Complex d = {v[1].y - v[3].y, v[3].x - v[1].x};
    stage[to] = plus(a, c);
    stage[to + size] = plus(b, d);
    stage[to + 2 * size] = minus(a, c);
    stage[to + 3 * size] = minus(b, d);
    SYNC();
    UNROLL
    for (int i = 0; i < 4; i++)
      v[i] = stage[t + i * QUARTER];
    SYNC();
  }
  UNROLL
  for (int i = 0; i < 4; i++)
    out[start + i * QUARTER] = v[i];
}
