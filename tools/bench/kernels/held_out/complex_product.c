// A batch of products of complex matrices, as in a beamformer, with one thread for each result.

#include <gpuintrin.h>

#include "../dialect.h"

typedef struct ALIGNED(8) {
  float re, im;
} Complex;

KERNEL run(GLOBAL Complex *c, GLOBAL const Complex *a, GLOBAL const Complex *b, int m, int n,
           int k) {
  int column = INDEX(0), row = INDEX(1), batch = row / m;
  if (column >= n)
    return;
  Complex sum = {0, 0};
  for (int i = 0; i < k; i++) {
    Complex x = a[row * k + i], y = b[(batch * k + i) * n + column];
    sum.re += x.re * y.re - x.im * y.im;
    sum.im += x.re * y.im + x.im * y.re;
  }
  c[row * n + column] = sum;
}
