// Block-wide algorithms as a template library has them, instantiated for several types, operators
// and sizes: 24 kernels in which most of the code comes from inlining and unrolling.

template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Array {
  T items[N];
};

template <int N, class F> __device__ __forceinline__ void repeat(F f) {
  if constexpr (N > 0) {
    repeat<N - 1>(f);
    f(N - 1);
  }
}

struct Sum {
  template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

struct Max {
  template <class T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

// A full tile is read with vector loads, and the last one with a test for each item.
template <class T, int Threads, int Items> struct Tile : Array<T, Items> {
  __device__ static int first() { return (blockIdx.x * Threads + threadIdx.x) * Items; }
  __device__ static bool is_full(int n) { return (blockIdx.x + 1) * Threads * Items <= n; }

  __device__ Tile(const T *in, int n, T padding) {
    if (is_full(n))
      *static_cast<Array<T, Items> *>(this) =
          *reinterpret_cast<const Array<T, Items> *>(in + first());
    else
      repeat<Items>([&](int i) { this->items[i] = first() + i < n ? in[first() + i] : padding; });
  }

  __device__ void store(T *out, int n) const {
    if (is_full(n))
      *reinterpret_cast<Array<T, Items> *>(out + first()) = *this;
    else
      repeat<Items>([&](int i) {
        if (first() + i < n)
          out[first() + i] = this->items[i];
      });
  }
};

// Combines the values of all earlier threads, and gives the whole block's in `total`.
template <int Threads, class T, class Op> __device__ T exclusive_scan(T value, T &total, Op op) {
  __shared__ T of_warp[Threads / 32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  repeat<5>([&](int step) {
    T earlier = __shfl_up_sync(~0u, value, 1 << step);
    if (lane >= 1 << step)
      value = op(earlier, value);
  });
  if (lane == 31)
    of_warp[warp] = value;
  __syncthreads();
  T before = __shfl_up_sync(~0u, value, 1);
  if (lane == 0)
    before = T();
  total = T();
  repeat<Threads / 32>([&](int other) {
    if (other == warp)
      before = op(total, before);
    total = op(total, of_warp[other]);
  });
  __syncthreads();
  return before;
}

template <class T, class Op, int Threads, int Items>
__global__ void __launch_bounds__(Threads) scan(T *out, const T *in, int n) {
  Tile<T, Threads, Items> tile(in, n, T());
  repeat<Items - 1>([&](int i) { tile.items[i + 1] = Op()(tile.items[i], tile.items[i + 1]); });
  T total, before = exclusive_scan<Threads>(tile.items[Items - 1], total, Op());
  repeat<Items>([&](int i) { tile.items[i] = Op()(before, tile.items[i]); });
  tile.store(out, n);
}

template <class T, int Threads, int Items>
__global__ void __launch_bounds__(Threads)
    select_above(T *out, int *count, const T *in, int n, T least) {
  __shared__ int start;
  Tile<T, Threads, Items> tile(in, n, least);
  int own = 0, total;
  repeat<Items>([&](int i) { own += tile.items[i] > least; });
  int place = exclusive_scan<Threads>(own, total, Sum());
  if (threadIdx.x == 0)
    start = atomicAdd(count, total);
  __syncthreads();
  repeat<Items>([&](int i) {
    if (tile.items[i] > least)
      out[start + place++] = tile.items[i];
  });
}

// A sorting network in each thread, and then merges of ever longer runs.
template <class T, int Threads, int Items>
__global__ void __launch_bounds__(Threads) merge_sort(T *out, const T *in, int n, T largest) {
  __shared__ T keys[Threads * Items + 1];
  Tile<T, Threads, Items> tile(in, n, largest);
  repeat<Items>([&](int round) {
    repeat<Items - 1>([&](int i) {
      T a = tile.items[i], b = tile.items[i + 1];
      if (i % 2 == round % 2 && b < a)
        tile.items[i] = b, tile.items[i + 1] = a;
    });
  });
  for (int run = Items; run < Threads * Items; run *= 2) {
    __syncthreads();
    repeat<Items>([&](int i) { keys[threadIdx.x * Items + i] = tile.items[i]; });
    __syncthreads();
    int rank = threadIdx.x * Items % (2 * run), left = threadIdx.x * Items - rank,
        right = left + run;
    int low = max(0, rank - run), high = min(rank, run);
    while (low < high) {
      int middle = (low + high) / 2;
      if (keys[right + rank - 1 - middle] < keys[left + middle])
        high = middle;
      else
        low = middle + 1;
    }
    int a = left + low, b = right + rank - low;
    repeat<Items>([&](int i) {
      bool takes_right = b < right + run && (a == right || keys[b] < keys[a]);
      tile.items[i] = keys[takes_right ? b++ : a++];
    });
  }
  tile.store(out, n);
}

#define INSTANTIATE(T, Threads, Items)                                                             \
  template __global__ void scan<T, Sum, Threads, Items>(T *, const T *, int);                      \
  template __global__ void scan<T, Max, Threads, Items>(T *, const T *, int);                      \
  template __global__ void select_above<T, Threads, Items>(T *, int *, const T *, int, T);         \
  template __global__ void merge_sort<T, Threads, Items>(T *, const T *, int, T);

INSTANTIATE(int, 128, 16)
INSTANTIATE(unsigned, 512, 4)
INSTANTIATE(float, 256, 8)
INSTANTIATE(float, 64, 16)
INSTANTIATE(double, 128, 8)
INSTANTIATE(long long, 256, 4)
