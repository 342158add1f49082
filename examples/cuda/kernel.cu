// A dot product as it is written for CUDA: a grid-stride loop, warp shuffles, shared memory and an
// atomic. olcc builds it unchanged for the CPU, NVIDIA and AMD, with no CUDA toolkit.

template <typename T> __device__ T warpSum(T value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    value += __shfl_down_sync(0xffffffff, value, offset);
  return value;
}

template <typename T> __global__ void dot(const T *x, const T *y, int n, T *result) {
  __shared__ T partial[32];
  T sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];

  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  sum = warpSum(sum);
  if (lane == 0)
    partial[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warpSum(lane < blockDim.x / warpSize ? partial[lane] : T(0));
    if (lane == 0)
      atomicAdd(result, sum);
  }
}

template __global__ void dot<float>(const float *, const float *, int, float *);
