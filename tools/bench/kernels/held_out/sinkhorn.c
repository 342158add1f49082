// Half a step of Sinkhorn's iteration on logarithms, for a batch of transport problems: the soft
// minimum down each column of the costs less their row's potential. A thread takes a column.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(GLOBAL float *out, GLOBAL const float *costs, GLOBAL const float *potentials, int rows,
           int columns) {
  int column = INDEX(0), problem = GROUP(1);
  if (column >= columns)
    return;
  costs += problem * rows * columns + column;
  potentials += problem * rows;
  float top = -INFINITY, sum = 0;
  for (int row = 0; row < rows; row++)
    top = fmaxf(top, potentials[row] - costs[row * columns]);
  for (int row = 0; row < rows; row++)
    sum += expf(potentials[row] - costs[row * columns] - top);
  out[problem * columns + column] = -top - logf(sum);
}
