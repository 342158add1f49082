// The same job as group_norm.c, for bands that divide 40 channels evenly in pairs. A thread stays
// with one pair of channels, and folds the statistics, gains and biases into a line for each.

#include <gpuintrin.h>

#include "../dialect.h"

enum { PAIRS = 20, ROWS = 16 };

typedef struct ALIGNED(4) {
  f16 x, y;
} Halves;

typedef struct ALIGNED(8) {
  float x, y;
} Floats;

static inline float silu(float x) { return x / (1 + expf(-x)); }

KERNEL run(GLOBAL Floats *out, GLOBAL const Halves *x, GLOBAL const Floats *gain,
           GLOBAL const Floats *bias, int pixels, int channels, int band) {
  SHARED Floats partial[ROWS][PAIRS];
  int tx = THREAD(0), ty = THREAD(1), pair = INDEX(0), pitch = channels / 2;
  int start = GROUP(1) * pixels * pitch + pair;
  float sum = 0, square = 0;
  for (int pixel = ty; pixel < pixels; pixel += ROWS) {
    Halves both = x[start + pixel * pitch];
    float a = from_f16(both.x), b = from_f16(both.y);
    sum += a + b;
    square += a * a + b * b;
  }
  partial[ty][tx] = (Floats){sum, square};
  SYNC();
  if (ty == 0) {
    for (int row = 1; row < ROWS; row++) {
      sum += partial[row][tx].x;
      square += partial[row][tx].y;
    }
    partial[0][tx] = (Floats){sum, square};
  }
  SYNC();
  int width = band / 2, first = tx - tx % width;
  sum = square = 0;
  for (int i = first; i < first + width; i++) {
    sum += partial[0][i].x;
    square += partial[0][i].y;
  }
  float share = 1 / (float)(pixels * band), mean = sum * share;
  float scale = rsqrtf(square * share - mean * mean + 1e-5f);
  Floats slope = {gain[pair].x * scale, gain[pair].y * scale};
  Floats offset = {bias[pair].x - mean * slope.x, bias[pair].y - mean * slope.y};
  for (int pixel = ty; pixel < pixels; pixel += ROWS) {
    Halves both = x[start + pixel * pitch];
    out[start + pixel * pitch] = (Floats){silu(from_f16(both.x) * slope.x + offset.x),
                                          silu(from_f16(both.y) * slope.y + offset.y)};
  }
}
