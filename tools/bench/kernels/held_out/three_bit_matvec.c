// A vector times a matrix of 3-bit weights, ten rows to a word, with a scale and a zero point for
// each band of rows. A thread takes a column of a slice, and a later kernel adds the slices.

#include <gpuintrin.h>

#include "../dialect.h"

enum { PER_WORD = 10, BAND_WORDS = 8, SLICE_BANDS = 4 };

KERNEL run(GLOBAL float *out, GLOBAL const unsigned *weights, GLOBAL const unsigned char *zeros,
           GLOBAL const float *scales, GLOBAL const float *x, int columns) {
  int column = INDEX(0);
  if (column >= columns)
    return;
  float sum = 0;
  for (int band = GROUP(1) * SLICE_BANDS; band < (GROUP(1) + 1) * SLICE_BANDS; band++) {
    float scale = scales[band * columns + column];
    int zero = zeros[band * columns + column];
    for (int row = band * BAND_WORDS; row < (band + 1) * BAND_WORDS; row++) {
      unsigned word = weights[row * columns + column];
      for (int i = 0; i < PER_WORD; i++, word >>= 3)
        sum += scale * (float)((int)(word & 7) - zero) * x[row * PER_WORD + i];
    }
  }
  out[GROUP(1) * columns + column] = sum;
}
