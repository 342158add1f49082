// The same job as gain_gradient.c. A thread takes four columns, as one float4.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *partial, GLOBAL const float *dy, GLOBAL const float *x,
           GLOBAL const float *means, GLOBAL const float *scales, int rows, int width, int slice) {
  int column = INDEX(0) * 4, begin = GROUP(1) * slice, end = min(begin + slice, rows);
  if (column >= width)
    return;
  float4 gain = make_float4(0, 0, 0, 0), bias = gain;
  for (int row = begin; row < end; row++) {
    long at = (long)row * width + column;
    float4 d = *(GLOBAL const float4 *)(dy + at), v = *(GLOBAL const float4 *)(x + at);
    float mean = means[row], scale = scales[row];
    gain.x += d.x * (v.x - mean) * scale;
    gain.y += d.y * (v.y - mean) * scale;
    gain.z += d.z * (v.z - mean) * scale;
    gain.w += d.w * (v.w - mean) * scale;
    bias.x += d.x;
    bias.y += d.y;
    bias.z += d.z;
    bias.w += d.w;
  }
  *(GLOBAL float4 *)&partial[2 * GROUP(1) * width + column] = gain;
  *(GLOBAL float4 *)&partial[(2 * GROUP(1) + 1) * width + column] = bias;
}
