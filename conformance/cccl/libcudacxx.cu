#include "data.h"

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <cuda/stream_ref>

// Each thread takes a lock, under which it adds to a plain variable.
__global__ void addUnderLock(int *Lock, int *Total, float *Largest) {
  cuda::atomic_ref<int, cuda::thread_scope_device> Held(*Lock);
  for (bool IsDone = false; !IsDone;)
    if (Held.exchange(1, cuda::memory_order_acquire) == 0) {
      *Total += 1;
      Held.store(0, cuda::memory_order_release);
      IsDone = true;
    }
  cuda::atomic_ref<float, cuda::thread_scope_device>(*Largest).fetch_max(threadIdx.x);
}

CASE(AtomicsMakeALock) {
  Array<int> Words(2);
  Array<float> Largest(1);
  addUnderLock<<<4, 64>>>(Words.Data, Words.Data + 1, Largest.Data);
  EXPECT(Words.all() == Ints{0, 256} && Largest.all()[0] == 63);
}

__global__ void rotate(int *Values, int Steps) {
  __shared__ int Ring[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> Meeting;
  if (threadIdx.x == 0)
    init(&Meeting, blockDim.x);
  __syncthreads();
  int Own = Values[threadIdx.x];
  for (int Step = 0; Step < Steps; ++Step) {
    Ring[threadIdx.x] = Own;
    Meeting.arrive_and_wait();
    Own = Ring[(threadIdx.x + 1) % 64];
    Meeting.wait(Meeting.arrive());
  }
  Values[threadIdx.x] = Own;
}

CASE(BarriersOrderTheirPhases) {
  Ints Values = randomValues<int>(64, 1000);
  Array<int> Data(Values);
  rotate<<<1, 64>>>(Data.Data, 5);
  std::rotate(Values.begin(), Values.begin() + 5, Values.end());
  EXPECT(Data.all() == Values);
}

__global__ void useLibrary(float *Results, float Three) {
  const auto Pair = cuda::std::make_tuple(cuda::std::complex<float>(Three, 4), 2);
  Results[0] = cuda::std::abs(cuda::std::get<0>(Pair));
  Results[1] = (cuda::std::get<0>(Pair) * cuda::std::get<0>(Pair)).imag();
}

// libcu++ 3 asks the driver API about a stream.
CASE(StreamsAreWaitedForThroughTheLibrary) {
  const cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  Array<float> Results(2);
  OK(cudaDeviceSynchronize());
  useLibrary<<<1, 1, 0, Stream>>>(Results.Data, 3);
#if CCCL_MAJOR_VERSION >= 3
  EXPECT(waitsFor(Stream, [&] { cuda::stream_ref(Stream).sync(); }));
#else
  EXPECT(waitsFor(Stream, [&] { cuda::stream_ref(Stream).wait(); }));
#endif
  EXPECT(std::abs(Results.all()[0] - 5) < 1e-5f && Results.all()[1] == 24);
}
