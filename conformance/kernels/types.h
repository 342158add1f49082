// Layouts that the kernels and the suite share.

#pragma once

#include <stdint.h>

// Where one thread found itself.
struct Position {
  uint32_t Thread[3];
  uint32_t Group[3];
  uint32_t GroupSize[3];
  uint32_t GridSize[3];
  uint32_t Lane;
  uint32_t Visits;
};

// Small enough that a CPU's own calling convention would pass it in registers.
struct Pair {
  char Tag;
  float Value;
};

struct Record {
  short Id;
  double Weights[5];
  char Letters[3];
};

struct __attribute__((aligned(32))) Aligned {
  int Values[8];
};

// What each lane operation gave one thread.
struct LaneResults {
  uint64_t Mask, Ballot, MatchAny, MatchAny64, MatchAll, MatchAll64, FirstLane;
  uint64_t First64, Rotated64, Sum64;
  double FirstDouble, RotatedDouble, SumDouble;
  float FirstFloat, RotatedFloat, SumFloat;
  uint32_t First, Rotated, InSegment, Sum, Scan, IsFirst, Lanes;
};

struct Totals {
  uint64_t Sum64;
  uint32_t Count, Bits, Swapped;
  int32_t Highest, Lowest;
  float FloatSum;
};

enum { SHARED_WORDS = 256, HISTOGRAM_BINS = 16 };
