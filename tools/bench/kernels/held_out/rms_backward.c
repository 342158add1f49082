// The gradient of an RMS norm's input, from activations in bfloat16. A group takes a row, and
// recomputes its scale along with the projection of the gradient on it.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 128 };

KERNEL run(GLOBAL float *dx, GLOBAL const bf16 *dy, GLOBAL const bf16 *x, GLOBAL const bf16 *gain,
           int width) {
  SHARED float squares[GROUP_SIZE], products[GROUP_SIZE];
  int t = THREAD(0), row = GROUP(0) * width;
  float square = 0, product = 0;
  for (int i = t; i < width; i += GROUP_SIZE) {
    float value = from_bf16(x[row + i]);
    square += value * value;
    product += value * from_bf16(dy[row + i]) * from_bf16(gain[i]);
  }
  squares[t] = square;
  products[t] = product;
  SYNC();
  for (int active = GROUP_SIZE / 2; active > 0; active /= 2) {
    if (t < active) {
      squares[t] += squares[t + active];
      products[t] += products[t + active];
    }
    SYNC();
  }
  float scale = rsqrtf(squares[0] / (float)width + 1e-6f);
  float along = products[0] / (float)width * scale * scale;
  for (int i = t; i < width; i += GROUP_SIZE) {
    float gradient = from_bf16(dy[row + i]) * from_bf16(gain[i]);
    dx[row + i] = scale * (gradient - along * from_bf16(x[row + i]));
  }
}
