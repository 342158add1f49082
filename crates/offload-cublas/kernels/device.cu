// Has the CPU device's workers call a function of the host, once for each block. See src/tasks.rs.

struct Job {
  bool (*Run)(const void *Closure, unsigned Task);
  unsigned long Closure[39];
};

// olcc gives threads their 256 KiB of stack for calls only if the image has a function to call.
__device__ void nothing() {}
__device__ void (*KeepsNothing)() = nothing;

extern "C" __global__ void cublas(Job It) {
  if (!It.Run(It.Closure, blockIdx.x))
    __builtin_trap();
}
