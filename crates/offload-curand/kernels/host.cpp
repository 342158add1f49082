// The generators of curandCreateGeneratorHost.

#include "work.h"

extern "C" void offloadFillOnHost(const Filling &It) {
  for (unsigned Thread = 0; Thread < It.Threads; ++Thread)
    fill(It, Thread);
}

extern "C" void offloadShapeOnHost(const Shaping &It) {
  for (unsigned Item = 0; Item < It.Items; ++Item)
    shape(It, Item);
}
