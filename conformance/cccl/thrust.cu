#include "data.h"

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

template <class T> static std::vector<T> onHost(const thrust::device_vector<T> &Values) {
  std::vector<T> Copy(Values.size());
  thrust::copy(Values.begin(), Values.end(), Copy.begin());
  return Copy;
}

CASE(ThrustTransformsAndReducesInAStream) {
  const Ints Values = randomValues<int>(Many, 1000);
  thrust::device_vector<int> Data = Values;
  const auto Policy = thrust::cuda::par.on(newStream());
  thrust::transform(Policy, Data.begin(), Data.end(), Data.begin(),
                    [] __device__(int Value) { return 2 * Value + 1; });
  EXPECT(thrust::reduce(Policy, Data.begin(), Data.end()) ==
         2 * std::accumulate(Values.begin(), Values.end(), 0) + Many);
}

CASE(ThrustReducesByKey) {
  const Ints Keys = randomValues<int>(Many, 2), Values = randomValues<int>(Many, 100);
  thrust::device_vector<int> OwnKeys = Keys, OwnValues = Values, Unique(Many), Found(Many);
  const auto Ends = thrust::reduce_by_key(OwnKeys.begin(), OwnKeys.end(), OwnValues.begin(),
                                          Unique.begin(), Found.begin());
  Ints Sums;
  for (int Index = 0; Index < Many; ++Index) {
    if (Index == 0 || Keys[Index] != Keys[Index - 1])
      Sums.push_back(0);
    Sums.back() += Values[Index];
  }
  Ints All = onHost(Found);
  All.resize(Ends.second - Found.begin());
  EXPECT(All == Sums);
}

__global__ void scanRows(int *Rows, int *Sums) {
  int *Row = Rows + 10 * threadIdx.x;
  thrust::inclusive_scan(thrust::device, Row, Row + 10, Row);
  Sums[threadIdx.x] = thrust::reduce(thrust::seq, Row, Row + 5);
}

CASE(ThrustWorksWithinAKernel) {
  Ints Rows = randomValues<int>(400, 1000), Sums;
  Array<int> Data(Rows), Found(40);
  scanRows<<<1, 40>>>(Data.Data, Found.Data);
  for (auto Row = Rows.begin(); Row != Rows.end(); Row += 10) {
    std::partial_sum(Row, Row + 10, Row);
    Sums.push_back(std::accumulate(Row, Row + 5, 0));
  }
  EXPECT(Data.all() == Rows && Found.all() == Sums);
}
