// Scales the colours of each four-byte pixel, and keeps its opacity.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL unsigned char *out, GLOBAL const unsigned char *in, int n) {
  int i = INDEX(0);
  if (i >= n)
    return;
  for (int colour = 0; colour < 3; colour++)
    out[4 * i + colour] = (unsigned char)min(in[4 * i + colour] * 5 / 4, 255);
  out[4 * i + 3] = in[4 * i + 3];
}
