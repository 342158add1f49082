// The mean of the table's rows that each bag names. Eight threads share a bag, with a float4 each.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float4 *out, GLOBAL const int *offsets, GLOBAL const int *ids,
           GLOBAL const float4 *table, int bags) {
  int bag = INDEX(0) >> 3, part = INDEX(0) & 7;
  if (bag >= bags)
    return;
  int begin = offsets[bag], count = offsets[bag + 1] - begin;
  float4 sum = make_float4(0, 0, 0, 0);
  for (int i = 0; i < count; i++) {
    float4 row = table[ids[begin + i] * 8 + part];
    sum = make_float4(sum.x + row.x, sum.y + row.y, sum.z + row.z, sum.w + row.w);
  }
  float share = 1.0f / (float)max(count, 1);
  out[INDEX(0)] = make_float4(sum.x * share, sum.y * share, sum.z * share, sum.w * share);
}
