// Blends the samples along each ray from front to back, as in a radiance field. Rays differ widely
// in length, and a thread leaves its own once it is opaque. A sample is a colour and a density.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float4 *out, GLOBAL const int *starts, GLOBAL const float4 *samples,
           GLOBAL const float *steps, int rays) {
  int ray = INDEX(0);
  if (ray >= rays)
    return;
  float red = 0, green = 0, blue = 0, light = 1;
  for (int i = starts[ray], end = starts[ray + 1]; i < end; i++) {
    float4 sample = samples[i];
    if (sample.w <= 0)
      continue;
    float weight = light * (1 - expf(-sample.w * steps[i]));
    red += weight * sample.x;
    green += weight * sample.y;
    blue += weight * sample.z;
    light -= weight;
    if (light < 1e-5f)
      break;
  }
  out[ray] = make_float4(red, green, blue, 1 - light);
}
