// The same job as three_bit_matvec.c. A thread takes four columns as an int4, the slice of the
// vector is in shared memory, and the zero point is applied once for each band.

#include <gpuintrin.h>

#include "../dialect.h"

enum { PER_WORD = 10, BAND_WORDS = 8, SLICE_BANDS = 4 };
enum { BAND = BAND_WORDS * PER_WORD, SLICE = SLICE_BANDS * BAND };

KERNEL run(GLOBAL float4 *out, GLOBAL const int4 *weights, GLOBAL const unsigned *zeros,
           GLOBAL const float4 *scales, GLOBAL const float *x, int columns) {
  SHARED float slice[SLICE];
  for (int i = THREAD(0); i < SLICE; i += THREADS(0))
    slice[i] = x[GROUP(1) * SLICE + i];
  SYNC();
  int quad = INDEX(0), quads = columns / 4;
  if (quad >= quads)
    return;
  float4 sum = make_float4(0, 0, 0, 0);
  for (int part = 0; part < SLICE_BANDS; part++) {
    int band = GROUP(1) * SLICE_BANDS + part;
    float4 raw = make_float4(0, 0, 0, 0);
    float total = 0;
    for (int row = 0; row < BAND_WORDS; row++) {
      int4 words = weights[(band * BAND_WORDS + row) * quads + quad];
      UNROLL
      for (int i = 0; i < PER_WORD; i++) {
        float value = slice[part * BAND + row * PER_WORD + i];
        raw.x += (float)(words.x >> 3 * i & 7) * value;
        raw.y += (float)(words.y >> 3 * i & 7) * value;
        raw.z += (float)(words.z >> 3 * i & 7) * value;
        raw.w += (float)(words.w >> 3 * i & 7) * value;
        total += value;
      }
    }
    float4 scale = scales[band * quads + quad];
    unsigned zero = zeros[band * quads + quad];
    sum.x += scale.x * (raw.x - (float)(zero & 255) * total);
    sum.y += scale.y * (raw.y - (float)(zero >> 8 & 255) * total);
    sum.z += scale.z * (raw.z - (float)(zero >> 16 & 255) * total);
    sum.w += scale.w * (raw.w - (float)(zero >> 24) * total);
  }
  out[GROUP(1) * quads + quad] = sum;
}
