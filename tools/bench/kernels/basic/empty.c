// Does nothing, to time a launch.

#include <gpuintrin.h>

#include "../dialect.h"

KERNEL run(void) {}
