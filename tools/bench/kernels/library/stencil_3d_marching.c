// The same job as stencil_3d.c. A group marches along z, with the current plane in shared memory
// and the points before and behind it in registers.

#include <gpuintrin.h>

#include "../dialect.h"

enum { WIDTH = 32, HEIGHT = 8 };

KERNEL run(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float plane[HEIGHT + 2][WIDTH + 2];
  int x = INDEX(0), y = INDEX(1), column = THREAD(0) + 1, row = THREAD(1) + 1;
  int is_inside = x > 0 && y > 0 && x < n - 1 && y < n - 1;
  int i = y * n + x;
  float here = in[i], ahead = in[i + n * n];
  for (int z = 1; z < n - 1; z++) {
    i += n * n;
    float behind = here;
    here = ahead;
    ahead = in[i + n * n];
    plane[row][column] = here;
    if (column == 1 && x > 0)
      plane[row][0] = in[i - 1];
    if (column == WIDTH && x < n - 1)
      plane[row][WIDTH + 1] = in[i + 1];
    if (row == 1 && y > 0)
      plane[0][column] = in[i - n];
    if (row == HEIGHT && y < n - 1)
      plane[HEIGHT + 1][column] = in[i + n];
    SYNC();
    if (is_inside)
      out[i] =
          0.4f * here + 0.1f * (plane[row][column - 1] + plane[row][column + 1] +
                                plane[row - 1][column] + plane[row + 1][column] + behind + ahead);
    SYNC();
  }
}
