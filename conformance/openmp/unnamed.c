// Strided updates in a file built without -g, so that their list items have no names.

#include "sections.h"

static volatile int One = 1;

TEST(anOrdinarySectionNeedsNoName) {
  int A[20], B[4][5][6];
  short Narrow[8][4] = {{1, 2}, {0}, {3, 4}};
  enterNumbered(A, 20);
  enterNumbered(B[0][0], 120);
#pragma omp target update from(A[2 : 3 : 4])
  CHECK_MOVED(A, 2, 6, 10);
#pragma omp target update from(B[1 : 2][3 : 1][4 : 2])
  CHECK_MOVED(B, 52, 53, 82, 83);
#pragma omp target update from(B[1 : 2][1 : 1][0 : 1])
  CHECK_MOVED(B, 36, 66);
#pragma omp target data map(to : Narrow)
  {
    memset(Narrow, 0, sizeof Narrow);
#pragma omp target update from(Narrow[0 : 2 : 2][0 : One])
  }
  CHECK(Narrow[0][0] == 1 && Narrow[0][1] == 0 && Narrow[2][0] == 3);
}

SCENARIO(updateRowsOfAnyOfSeveralSizes) {
  int B[6][8];
  enterNumbered(B[0], 48);
#pragma omp target update from(B[1 : 3 : 2][0 : 1])
}

SCENARIO(updateASectionOfEitherRank) {
  short Narrow[8][4] = {{0}};
#pragma omp target enter data map(to : Narrow)
#pragma omp target update from(Narrow[1 : 2 : 2][0 : One : 2])
}

TEST(aSectionWithSeveralReadingsStops) {
  CHECK_SAYS(RUN(updateRowsOfAnyOfSeveralSizes, SIGABRT, NULL), "the step of an outer dimension");
  CHECK_SAYS(RUN(updateASectionOfEitherRank, SIGABRT, NULL), "dimensions it has; compile with -g");
}

SCENARIO(updateRowsThatMayHaveAStep) {
  int B[6][8];
  enterNumbered(B[0], 48);
#pragma omp target update from(B[1 : 2 : 2][0 : 2])
}

SCENARIO(updateRowsFromTheFirst) {
  int B[6][8];
  enterNumbered(B[0], 48);
#pragma omp target update from(B[0 : 2 : 2][0 : 2])
  CHECK_MOVED(B, 1, 16, 17);
}

TEST(aGuessAtAStepIsAnnounced) {
  CHECK_SAYS(RUN(updateRowsThatMayHaveAStep, 0, NULL), "is taken to have no step");
  CHECK(!*RUN(updateRowsFromTheFirst, 0, NULL));
}
