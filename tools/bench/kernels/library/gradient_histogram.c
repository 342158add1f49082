// For each bin of each feature, the sum of the gradients and the number of a tree node's samples,
// as in gradient boosting. A group takes four features, and a share of the samples.

#include <gpuintrin.h>

#include "../dialect.h"

enum { FEATURES = 4, BINS = 64, SLOTS = FEATURES * BINS * 2 };

KERNEL run(GLOBAL int *histograms, GLOBAL const int *members, GLOBAL const unsigned char *bins,
           GLOBAL const int *gradients, int count, int features) {
  SHARED int slots[SLOTS];
  for (int i = THREAD(0); i < SLOTS; i += THREADS(0))
    slots[i] = 0;
  SYNC();
  for (int i = INDEX(0); i < count; i += GRID_THREADS(0)) {
    int sample = members[i], gradient = gradients[sample];
    GLOBAL const unsigned char *row = bins + sample * features + GROUP(1) * FEATURES;
    for (int j = 0; j < FEATURES; j++) {
      // Neighbouring threads start at different features, so that fewer of them collide.
      int feature = (j + THREAD(0)) % FEATURES, slot = (feature * BINS + row[feature]) * 2;
      ATOMIC_ADD(&slots[slot], gradient);
      ATOMIC_ADD(&slots[slot + 1], 1);
    }
  }
  SYNC();
  for (int i = THREAD(0); i < SLOTS; i += THREADS(0))
    ATOMIC_ADD(&histograms[GROUP(1) * SLOTS + i], slots[i]);
}
