// The same job as compaction.c. A thread takes eight consecutive values as two int4, and 16 threads
// rake the counts. What is kept gathers in shared memory, so that the stores coalesce.

#include <gpuintrin.h>

#include "../dialect.h"

enum {
  GROUP_SIZE = 128,
  ITEMS = 8,
  TILE = GROUP_SIZE * ITEMS,
  RAKES = 16,
  RUN = GROUP_SIZE / RAKES
};

KERNEL run(GLOBAL int *out, GLOBAL const int *values, GLOBAL const int *starts, int n,
           int threshold, int total) {
  SHARED int counts[RAKES][RUN + 1];
  SHARED int kept[TILE];
  SHARED int indices[TILE];
  int t = THREAD(0), first = INDEX(0) * ITEMS, own[ITEMS];
  if ((GROUP(0) + 1) * TILE <= n) {
    UNROLL
    for (int i = 0; i < ITEMS; i += 4) {
      int4 four = *(GLOBAL const int4 *)(values + first + i);
      own[i] = four.x;
      own[i + 1] = four.y;
      own[i + 2] = four.z;
      own[i + 3] = four.w;
    }
  } else {
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      own[i] = first + i < n ? values[first + i] : threshold;
  }
  int count = 0;
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    count += own[i] > threshold;
  counts[t / RUN][t % RUN] = count;
  SYNC();
  if (t < RAKES) {
    int sum = 0;
    UNROLL
    for (int i = 0; i < RUN; i++) {
      int next = sum + counts[t][i];
      counts[t][i] = sum;
      sum = next;
    }
    counts[t][RUN] = sum;
  }
  SYNC();
  int place = counts[t / RUN][t % RUN], all = 0;
  UNROLL
  for (int rake = 0; rake < RAKES; rake++) {
    place += rake == t / RUN ? all : 0;
    all += counts[rake][RUN];
  }
  UNROLL
  for (int i = 0; i < ITEMS; i++) {
    if (own[i] > threshold) {
      kept[place] = own[i];
      indices[place++] = first + i;
    }
  }
  SYNC();
  int start = starts[GROUP(0) * (TILE / 256)];
  for (int i = t; i < all; i += GROUP_SIZE) {
    out[start + i] = kept[i];
    out[total + start + i] = indices[i];
  }
}
