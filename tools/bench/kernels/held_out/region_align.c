// Pools each region of a feature map into 7 x 7 cells, as in an object detector. A thread averages
// bilinear samples in one cell of one channel, and larger regions have more of them.

#include <gpuintrin.h>

#include "../dialect.h"

enum { CELLS = 7 };

static inline float bilinear(GLOBAL const float *plane, int width, int height, float x, float y) {
  int left = min((int)x, width - 1), right = min(left + 1, width - 1);
  int top = min((int)y, height - 1), bottom = min(top + 1, height - 1);
  float u = x - (float)left, v = y - (float)top;
  float upper = (1 - u) * plane[top * width + left] + u * plane[top * width + right];
  float lower = (1 - u) * plane[bottom * width + left] + u * plane[bottom * width + right];
  return (1 - v) * upper + v * lower;
}

KERNEL run(GLOBAL float *out, GLOBAL const float *features, GLOBAL const float *regions, int total,
           int channels, int width, int height) {
  for (int i = INDEX(0); i < total; i += GRID_THREADS(0)) {
    int column = i % CELLS, row = i / CELLS % CELLS, channel = i / (CELLS * CELLS) % channels;
    GLOBAL const float *region = regions + i / (CELLS * CELLS) / channels * 4;
    GLOBAL const float *plane = features + channel * width * height;
    float cell_width = region[2] / CELLS, cell_height = region[3] / CELLS, sum = 0;
    int across = (int)region[2] / CELLS + 1, down = (int)region[3] / CELLS + 1;
    for (int sy = 0; sy < down; sy++) {
      float y = region[1] + cell_height * ((float)row + ((float)sy + 0.5f) / (float)down);
      for (int sx = 0; sx < across; sx++) {
        float x = region[0] + cell_width * ((float)column + ((float)sx + 0.5f) / (float)across);
        sum += bilinear(plane, width, height, x, y);
      }
    }
    out[i] = sum / (float)(across * down);
  }
}
