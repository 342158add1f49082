// The rotary position embedding of half floats, with one group to a token. Each element of a head's
// first half turns with its match in the second. A row of the table has cosines, and then sines.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL f16 *out, GLOBAL const f16 *in, GLOBAL const f16 *table,
           GLOBAL const int *positions, int heads, int head_size) {
  int token = GROUP(0), angles = head_size / 2;
  GLOBAL const f16 *row = table + positions[token] * head_size;
  for (int i = THREAD(0); i < heads * angles; i += THREADS(0)) {
    int angle = i % angles, at = (token * heads + i / angles) * head_size + angle;
    float cosine = from_f16(row[angle]), sine = from_f16(row[angles + angle]);
    float a = from_f16(in[at]), b = from_f16(in[at + angles]);
    out[at] = to_f16(a * cosine - b * sine);
    out[at + angles] = to_f16(b * cosine + a * sine);
  }
}
