// Counts the iterations until each point escapes.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL int *out, int n, int limit) {
  int x = INDEX(0), y = INDEX(1);
  float real = 3.0f * (float)x / (float)n - 2.0f, imaginary = 3.0f * (float)y / (float)n - 1.5f;
  float a = 0, b = 0;
  int steps = 0;
  while (steps < limit && a * a + b * b <= 4.0f) {
    float next = a * a - b * b + real;
    b = 2.0f * a * b + imaginary;
    a = next;
    steps++;
  }
  out[y * n + x] = steps;
}
