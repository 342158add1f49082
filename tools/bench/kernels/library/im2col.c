// Lays out the windows of an image as columns, with a thread to a window of one channel.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *columns, GLOBAL const float *image, int n, int side, int window, int pad,
           int stride, int out_side) {
  for (int index = INDEX(0); index < n; index += GRID_THREADS(0)) {
    int w_out = index % out_side, h_index = index / out_side;
    int h_out = h_index % out_side, channel = h_index / out_side;
    int h_in = h_out * stride - pad, w_in = w_out * stride - pad;
    GLOBAL float *to = columns + (channel * window * window * out_side + h_out) * out_side + w_out;
    GLOBAL const float *from = image + (channel * side + h_in) * side + w_in;
    for (int i = 0; i < window; i++)
      for (int j = 0; j < window; j++) {
        int h = h_in + i, w = w_in + j;
        *to = h >= 0 && w >= 0 && h < side && w < side ? from[i * side + j] : 0;
        to += out_side * out_side;
      }
  }
}
