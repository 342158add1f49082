// Updates of array sections with steps, and those that clang passes only in part.

#include "sections.h"

TEST(aStridedUpdateStartsAtItsLowerBound) {
  int A[20], *P = A;
  volatile int Three = 3;
  enterNumbered(A, 20);
#pragma omp target update from(A[2 : 3 : 4])
  CHECK_MOVED(A, 2, 6, 10);
#pragma omp target update from(P[1 : Three : 3])
  CHECK_MOVED(A, 1, 4, 7);
  A[3] = A[4] = A[5] = -1;
#pragma omp target update to(A[3 : 2 : 2])
#pragma omp target update from(A)
  CHECK(A[3] == -1 && A[4] == 4 && A[5] == -1);
}

TEST(aStridedUpdateHasSeveralDimensions) {
  int B[6][8], C[3][4][5];
  volatile int Two = 2;
  enterNumbered(&B[0][0], 48);
  enterNumbered(&C[0][0][0], 60);
#pragma omp target update from(B[1 : 2][3 : 2])
  CHECK_MOVED(B, 11, 12, 19, 20);
#pragma omp target update from(B[1 : 2 : 2][1 : Two : 3])
  CHECK_MOVED(B, 9, 12, 25, 28);
#pragma omp target update from(B[0 : 3 : Two][1 : 1])
  CHECK_MOVED(B, 1, 17, 33);
  // No other step fits these rows.
#pragma omp target update from(B[1 : 3 : Two][6 : 2])
  CHECK_MOVED(B, 14, 15, 30, 31, 46, 47);
#pragma omp target update from(C[0 : 2 : 2][1 : 2 : 2][4 : 1])
  CHECK_MOVED(C, 9, 19, 49, 59);
}

TEST(aStridedUpdateFindsAMember) {
  struct {
    int Head[2], Body[8];
  } S;
  int Data[8];
  struct {
    int Before, *Data;
  } Holder = {0, Data};
  volatile int Three = 3;
  enterNumbered(S.Head, 10);
  enterNumbered(Data, 8);
#pragma omp target update from(S.Body[1 : 3 : 2])
  CHECK_MOVED(S, 3, 5, 7);
#pragma omp target update from(S.Body[2 : 2 : 3], S.Head[1])
  CHECK_MOVED(S, 1, 4, 7);
#pragma omp target update from(Holder.Data[1 : Three : 2])
  CHECK_MOVED(Data, 1, 3, 5);
}

TEST(aDimensionOfOneElementIsNotTheElementItself) {
  char Bytes[6][8];
  int B[4][5][6];
  volatile int One = 1;
  memset(Bytes, 1, sizeof Bytes);
#pragma omp target data map(to : Bytes)
  {
    memset(Bytes, 0, sizeof Bytes);
#pragma omp target update from(Bytes[1 : 2][0 : 1])
  }
  for (int I = 0; I < 48; ++I)
    CHECK_EQ(Bytes[I / 8][I % 8], I == 8 || I == 16);
  enterNumbered(&B[0][0][0], 120);
#pragma omp target update from(B[1 : 2][1 : 1][0 : 1])
  CHECK_MOVED(B, 36, 66);
#pragma omp target update from(B[1 : 1 : 2][0 : 1][0 : One : 2])
  CHECK_MOVED(B, 30);
#pragma omp target update from(B[1 : 1 : 2U][1 : 2 : (2)][0 : 2])
  CHECK_MOVED(B, 36, 37, 48, 49);
}

static int Grid[8][8];
static volatile int Step = 2;

SCENARIO(updateWithAVariableStep) {
  int *Flat = Grid[0];
  enterNumbered(Flat, 64);
#pragma omp target update from(Flat[1 : 3 : Step])
}

SCENARIO(updateRowsWithAVariableStep) {
  enterNumbered(Grid[0], 64);
#pragma omp target update from(Grid[1 : 2 : Step][0 : 2])
}

SCENARIO(updateAfterASubscript) {
  enterNumbered(Grid[0], 64);
#pragma omp target update from(Grid[1][2 : 2 : 3])
}

SCENARIO(updateARowThatWasMappedAlone) {
  for (int Row = 0; Row < 8; ++Row) {
#pragma omp target enter data map(to : Grid[Row][0 : 8])
  }
#pragma omp target update from(Grid[1][2 : 2 : 3])
}

TEST(aDroppedStepOrSubscriptStopsWithARewriteThatWorks) {
  int *Flat = Grid[0];
  enterNumbered(Flat, 64);
  CHECK_SAYS(RUN(updateWithAVariableStep, SIGABRT, NULL),
             "update 'Flat[1 + n_ * (Step):1]' for each n_ below 3");
  for (int N = 0; N < 3; ++N) {
#pragma omp target update from(Flat[1 + N * (Step) : 1])
  }
  CHECK_MOVED(Grid, 1, 3, 5);
  CHECK_SAYS(RUN(updateRowsWithAVariableStep, SIGABRT, NULL),
             "update 'Grid[1 + n_ * (Step):1][0:2]' for each n_ below 2");
  for (int N = 0; N < 2; ++N) {
#pragma omp target update from(Grid[1 + N * (Step) : 1][0 : 2])
  }
  CHECK_MOVED(Grid, 8, 9, 24, 25);
  CHECK_SAYS(RUN(updateAfterASubscript, SIGABRT, NULL), "write 'Grid[1:1][2:2:3]'");
  CHECK_SAYS(RUN(updateARowThatWasMappedAlone, SIGABRT, NULL), "write 'Grid[1:1][2:2:3]'");
#pragma omp target update from(Grid[1 : 1][2 : 2 : 3])
  CHECK_MOVED(Grid, 10, 13);
}

TEST(aSubscriptOrStepThatLosesNothingIsAccepted) {
  int Absent[8] = {0}, Second[8] = {0, 1, 2, 3, 4, 5, 6, 7}, *Rows[2] = {Absent, Second};
  struct {
    int Head[2], Cells[2][8];
  } S;
  enterNumbered(Grid[0], 64);
  enterNumbered(S.Head, 18);
#pragma omp target update from(Grid[0][2 : 2 : 3])
#pragma omp target update from(Grid[1][2 : 2])
  CHECK_MOVED(Grid, 2, 5, 10, 11);
#pragma omp target update from(Grid[1][2 : 1 : Step], Absent[0 : 2 : Step])
  CHECK_MOVED(Grid, 10);
#pragma omp target update from(S.Cells[1][2 : 2 : 3])
  CHECK_MOVED(S, 12, 15);
#pragma omp target enter data map(to : Rows[1][1 : 7])
  memset(Second, 0, sizeof Second);
#pragma omp target update from(Rows[1][2 : 2 : 3])
  CHECK_MOVED(Second, 2, 5);
}
