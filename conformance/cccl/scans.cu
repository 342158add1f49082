#include "data.h"

#include <cub/device/device_scan.cuh>

// A block publishes its sum and a flag in one access, which has 8 bytes for an int and 16 for a
// long.
template <class T> static void scanAgainAndAgain() {
  const std::vector<T> Values = randomValues<T>(4 * Many, 1000);
  std::vector<T> Sums(Values.size());
  std::partial_sum(Values.begin(), Values.end(), Sums.begin());
  Array<T> In(Values), Out(Values.size());
  for (int Round = 0; Round < 20; ++Round) {
    RUN(cub::DeviceScan::InclusiveSum, In.Data, Out.Data, int(In.Size));
    EXPECT(Out.all() == Sums);
  }
}

CASE(ScansLookBack) {
  scanAgainAndAgain<int>();
  scanAgainAndAgain<long>();
}
