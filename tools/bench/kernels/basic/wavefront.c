// The edit distance of a pair of 128-symbol sequences for each group, diagonal by diagonal.

#include <gpuintrin.h>

#include "../dialect.h"

#define LENGTH 128

KERNEL run(GLOBAL int *distances, GLOBAL const int *first, GLOBAL const int *second) {
  SHARED int diagonals[3][LENGTH + 1];
  SHARED int symbols[LENGTH];
  int t = THREAD(0), row = t + 1, symbol = first[INDEX(0)];
  symbols[t] = second[INDEX(0)];
  SYNC();
  for (int diagonal = 2; diagonal <= 2 * LENGTH; diagonal++) {
    int column = diagonal - row;
    if (column >= 1 && column <= LENGTH) {
      int last = (diagonal + 2) % 3, before = (diagonal + 1) % 3;
      int up = row == 1 ? column : diagonals[last][row - 1];
      int left = column == 1 ? row : diagonals[last][row];
      int corner = row == 1 || column == 1 ? diagonal - 2 : diagonals[before][row - 1];
      diagonals[diagonal % 3][row] =
          min(min(up, left) + 1, corner + (symbol != symbols[column - 1]));
    }
    SYNC();
  }
  if (t == 0)
    distances[GROUP(0)] = diagonals[2 * LENGTH % 3][LENGTH];
}
