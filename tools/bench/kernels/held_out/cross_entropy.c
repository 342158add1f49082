// The cross-entropy loss of each row of logits, with smoothed labels. A group reads its row once:
// each thread keeps a running maximum, and a sum of exponentials relative to it.

#include <gpuintrin.h>

#include "../dialect.h"

enum { GROUP_SIZE = 256 };

#define SMOOTHING 0.1f

typedef struct {
  float top, exponentials, logits;
} Summary;

static inline Summary merge(Summary a, Summary b) {
  float top = fmaxf(a.top, b.top);
  float exponentials = a.exponentials * expf(a.top - top) + b.exponentials * expf(b.top - top);
  return (Summary){top, exponentials, a.logits + b.logits};
}

KERNEL run(GLOBAL float *losses, GLOBAL const int *labels, GLOBAL const float *logits,
           int classes) {
  SHARED Summary partial[GROUP_SIZE];
  logits += GROUP(0) * classes;
  Summary own = {-1e30f, 0, 0};
  for (int i = THREAD(0); i < classes; i += GROUP_SIZE) {
    float logit = logits[i];
    if (logit > own.top) {
      own.exponentials *= expf(own.top - logit);
      own.top = logit;
    }
    own.exponentials += expf(logit - own.top);
    own.logits += logit;
  }
  for (int distance = LANES() / 2; distance > 0; distance /= 2) {
    Summary other;
    other.top = SHUFFLE_XOR(own.top, distance);
    other.exponentials = SHUFFLE_XOR(own.exponentials, distance);
    other.logits = SHUFFLE_XOR(own.logits, distance);
    own = merge(own, other);
  }
  if (LANE() == 0)
    partial[WARP()] = own;
  SYNC();
  if (THREAD(0) == 0) {
    for (int warp = 1; warp < WARPS(); warp++)
      own = merge(own, partial[warp]);
    float mean = own.logits / (float)classes, chosen = logits[labels[GROUP(0)]];
    float target = (1 - SMOOTHING) * chosen + SMOOTHING * mean;
    losses[GROUP(0)] = own.top + logf(own.exponentials) - target;
  }
}
