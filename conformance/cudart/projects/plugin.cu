// A shared library with device code of its own.

static __managed__ int Answer = 40;

static __global__ void finish() { Answer += 2; }

int fromPlugin() {
  finish<<<1, 1>>>();
  cudaDeviceSynchronize();
  return Answer;
}
