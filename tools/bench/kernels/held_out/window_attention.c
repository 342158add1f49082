// Attention within shifted windows of 7 x 7 pixels, with a learnt bias for each relative position.
// A group takes one head of one window, and keeps all its scores in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum {
  GROUP_SIZE = 128,
  SIDE = 7,
  SHIFT = 3,
  TOKENS = SIDE * SIDE,
  SPAN = 2 * SIDE - 1,
  WIDTH = 32
};

KERNEL run(GLOBAL float *out, GLOBAL const float *qkv, GLOBAL const float *biases, int side,
           int heads) {
  SHARED float q[TOKENS][WIDTH + 1], k[TOKENS][WIDTH + 1], v[TOKENS][WIDTH];
  SHARED float scores[TOKENS][TOKENS], shares[TOKENS];
  SHARED int pixels[TOKENS], regions[TOKENS];
  int t = THREAD(0), head = GROUP(1), channels = heads * WIDTH;
  if (t < TOKENS) {
    int y = GROUP(0) / (side / SIDE) * SIDE + t / SIDE + SHIFT;
    int x = GROUP(0) % (side / SIDE) * SIDE + t % SIDE + SHIFT;
    pixels[t] = y % side * side + x % side;
    // Pixels that have wrapped around the image are hidden from those that have not.
    regions[t] = 2 * (y >= side) + (x >= side);
  }
  SYNC();
  for (int i = t; i < TOKENS * WIDTH; i += GROUP_SIZE) {
    int token = i / WIDTH, d = i % WIDTH, at = pixels[token] * 3 * channels + head * WIDTH + d;
    q[token][d] = qkv[at] * rsqrtf((float)WIDTH);
    k[token][d] = qkv[at + channels];
    v[token][d] = qkv[at + 2 * channels];
  }
  SYNC();
  for (int i = t; i < TOKENS * TOKENS; i += GROUP_SIZE) {
    int from = i / TOKENS, to = i % TOKENS;
    int dy = from / SIDE - to / SIDE + SIDE - 1, dx = from % SIDE - to % SIDE + SIDE - 1;
    float score = biases[(dy * SPAN + dx) * heads + head];
    for (int d = 0; d < WIDTH; d++)
      score += q[from][d] * k[to][d];
    scores[from][to] = regions[from] == regions[to] ? score : -INFINITY;
  }
  SYNC();
  if (t < TOKENS) {
    float top = -INFINITY, total = 0;
    for (int to = 0; to < TOKENS; to++)
      top = fmaxf(top, scores[t][to]);
    for (int to = 0; to < TOKENS; to++) {
      scores[t][to] = expf(scores[t][to] - top);
      total += scores[t][to];
    }
    shares[t] = 1 / total;
  }
  SYNC();
  for (int i = t; i < TOKENS * WIDTH; i += GROUP_SIZE) {
    int token = i / WIDTH, d = i % WIDTH;
    float sum = 0;
    for (int to = 0; to < TOKENS; to++)
      sum += scores[token][to] * v[to][d];
    out[pixels[token] * channels + head * WIDTH + d] = sum * shares[token];
  }
}
