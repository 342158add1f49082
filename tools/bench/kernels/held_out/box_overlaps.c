// For each box, a bit for each later one that it overlaps by more than a share of their union, as
// in non-maximum suppression. A group compares 64 boxes with 64 others in shared memory.

#include <gpuintrin.h>

#include "../dialect.h"

enum { TILE = 64 };

typedef struct {
  float left, top, right, bottom;
} Box;

static inline float lesser(float a, float b) { return a < b ? a : b; }

static inline float area(Box box) { return (box.right - box.left) * (box.bottom - box.top); }

KERNEL run(GLOBAL unsigned long *masks, GLOBAL const Box *boxes, int count, int percent) {
  SHARED Box others[TILE];
  if (GROUP(0) < GROUP(1))
    return;
  int t = THREAD(0), i = GROUP(1) * TILE + t, present = min(TILE, count - GROUP(0) * TILE);
  if (t < present)
    others[t] = boxes[INDEX(0)];
  SYNC();
  if (i < count) {
    Box own = boxes[i];
    unsigned long mask = 0;
    for (int j = GROUP(0) == GROUP(1) ? t + 1 : 0; j < present; j++) {
      Box other = others[j];
      float width = lesser(own.right, other.right) - fmaxf(own.left, other.left);
      float height = lesser(own.bottom, other.bottom) - fmaxf(own.top, other.top);
      float common = fmaxf(width, 0.0f) * fmaxf(height, 0.0f);
      if (100 * common > (float)percent * (area(own) + area(other) - common))
        mask |= 1ul << j;
    }
    masks[i * ((count + TILE - 1) / TILE) + GROUP(0)] = mask;
  }
}
