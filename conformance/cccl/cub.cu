#include "data.h"

#include <cub/cub.cuh>

constexpr int Threads = 128, Items = 4;

__global__ void collectives(int *Values, int *WarpSums, int *Ranks, int *Total) {
  using Sort = cub::BlockRadixSort<int, Threads, Items>;
  using Scan = cub::BlockScan<int, Threads>;
  using WarpReduce = cub::WarpReduce<int>;
  __shared__ Sort::TempStorage ForSort;
  __shared__ Scan::TempStorage ForScan;
  __shared__ WarpReduce::TempStorage ForWarps[Threads / 32];

  int Own[Items];
  cub::LoadDirectBlocked(threadIdx.x, Values, Own);
  const int Sum = WarpReduce(ForWarps[threadIdx.x / 32]).Sum(Own[0]);
  if (threadIdx.x % 32 == 0)
    WarpSums[threadIdx.x / 32] = Sum;
  Scan(ForScan).ExclusiveSum(Own[0], Ranks[threadIdx.x], Total[threadIdx.x]);
  Sort(ForSort).Sort(Own);
  cub::StoreDirectBlocked(threadIdx.x, Values, Own);
}

CASE(WarpsAndBlocksReduceScanAndSort) {
  Ints Values = randomValues<int>(Threads * Items, 1 << 20), WarpSums(Threads / 32), Ranks;
  Array<int> Data(Values), FoundSums(WarpSums.size()), FoundRanks(Threads), Totals(Threads);
  collectives<<<1, Threads>>>(Data.Data, FoundSums.Data, FoundRanks.Data, Totals.Data);
  int Total = 0;
  for (int Thread = 0; Thread < Threads; ++Thread) {
    Ranks.push_back(Total);
    Total += Values[Thread * Items];
    WarpSums[Thread / 32] += Values[Thread * Items];
  }
  std::sort(Values.begin(), Values.end());
  EXPECT(Data.all() == Values && FoundSums.all() == WarpSums);
  EXPECT(FoundRanks.all() == Ranks && Totals.all() == Ints(Threads, Total));
}

CASE(RadixSortIsStable) {
  const Ints Keys = randomValues<int>(Many, 50000);
  Ints Order(Many);
  std::iota(Order.begin(), Order.end(), 0);
  Array<int> In(Keys), Out(Many), Places(Order), Found(Many);
  RUN(cub::DeviceRadixSort::SortPairs, In.Data, Out.Data, Places.Data, Found.Data, Many);
  std::stable_sort(Order.begin(), Order.end(), [&](int A, int B) { return Keys[A] < Keys[B]; });
  EXPECT(Found.all() == Order);
}

struct ByLastDigit {
  __host__ __device__ bool operator()(int A, int B) const { return A % 10 < B % 10; }
};

CASE(MergeSortIsStable) {
  Ints Keys = randomValues<int>(Many, 1 << 30);
  Array<int> Data(Keys);
  RUN(cub::DeviceMergeSort::StableSortKeys, Data.Data, Many, ByLastDigit());
  std::stable_sort(Keys.begin(), Keys.end(), ByLastDigit());
  EXPECT(Data.all() == Keys);
}

struct IsOdd {
  __host__ __device__ bool operator()(int Value) const { return Value % 2; }
};

CASE(SelectionKeepsTheOrder) {
  const Ints Values = randomValues<int>(Many, 1000);
  Array<int> In(Values), Out(Many), Count(1);
  RUN(cub::DeviceSelect::If, In.Data, Out.Data, Count.Data, Many, IsOdd());
  Ints Odd;
  std::copy_if(Values.begin(), Values.end(), std::back_inserter(Odd), IsOdd());
  EXPECT(Out.first(Count.all()[0]) == Odd);
}

CASE(HistogramsCountEachSample) {
  const Ints Samples = randomValues<int>(Many, 1000);
  Array<int> In(Samples), Out(100);
  RUN(cub::DeviceHistogram::HistogramEven, In.Data, Out.Data, 101, 0, 1000, Many);
  Ints Counts(100);
  for (int Sample : Samples)
    ++Counts[Sample / 10];
  EXPECT(Out.all() == Counts);
}

CASE(SegmentsOfAnySizeAreReducedAndSorted) {
  Ints Values = randomValues<int>(Many, 1000), Sums;
  const Ints Starts = {0, 0, 1, 4, 37, 300, 300, 5000, Many};
  const int Segments = Starts.size() - 1;
  Array<int> In(Values), Out(Many), Offsets(Starts), Found(Segments);
  RUN(cub::DeviceSegmentedReduce::Sum, In.Data, Found.Data, Segments, Offsets.Data,
      Offsets.Data + 1);
  RUN(cub::DeviceSegmentedRadixSort::SortKeys, In.Data, Out.Data, Many, Segments, Offsets.Data,
      Offsets.Data + 1);
  for (int Segment = 0; Segment < Segments; ++Segment) {
    const auto First = Values.begin() + Starts[Segment], End = Values.begin() + Starts[Segment + 1];
    Sums.push_back(std::accumulate(First, End, 0));
    std::sort(First, End);
  }
  EXPECT(Found.all() == Sums && Out.all() == Values);
}
