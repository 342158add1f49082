// Runs a random nest of mappings and prints what the host sees after each step. Two libraries that
// are given the same seed must print the same.
//
// It keeps to what OpenMP defines and LLVM's library gets right: sections never overlap partly, a
// construct names each array once, and new storage is filled before it is read.

#include "harness.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Arrays = 4, Length = 16, MaxDepth = 5 };

static int Pool[Arrays][Length + 1];
static struct {
  int Before, Value, *Data;
} Holders[Arrays];
/// How many enclosing constructs use each array.
static int Enclosing[Arrays];
static uint64_t State;

static int below(int Limit) {
  State = State * 6364136223846793005U + 1442695040888963407U;
  return (int)((State >> 33) % Limit);
}

typedef struct {
  int Array, *P, From, Count;
} Section;

/// A section inside the array's mapping, or any if it has none.
static Section choose(int Array) {
  int *P = Pool[Array], Low = 0, High = Length;
  while (Low < Length && !IS_PRESENT(P + Low))
    ++Low;
  if (Low == Length)
    Low = 0;
  else
    for (High = Low; IS_PRESENT(P + High);)
      ++High;
  int From = Low + below(High - Low);
  return (Section){Array, P, From, 1 + below(High - From)};
}

static void show(int Step) {
  uint64_t Values = 0, Presence = 0;
  for (int A = 0; A < Arrays; ++A) {
    CHECK(Holders[A].Data == Pool[A]);
    Values = Values * 31 + Holders[A].Value * 2 + IS_PRESENT(&Holders[A].Value);
    for (int I = 0; I < Length; ++I) {
      Values = Values * 31 + Pool[A][I];
      Presence = Presence * 2 + IS_PRESENT(&Pool[A][I]);
    }
  }
  printf("%d %lx %lx\n", Step, Presence, Values);
}

static void steps(int Depth);

#define PRAGMA(Text) _Pragma(#Text)
#define NEST(Clauses)                                                                              \
  PRAGMA(omp target data Clauses) {                                                                \
    ++Enclosing[Array];                                                                            \
    steps(Depth + 1);                                                                              \
    --Enclosing[Array];                                                                            \
  }                                                                                                \
  break
#define REGION(Clauses)                                                                            \
  PRAGMA(omp target Clauses)                                                                       \
  for (int I = From; I < From + Count; ++I)                                                        \
    P[I] = (ON_DEVICE(), (P[I] * 3 + Salt) % 1000);                                                \
  break
#define STANDALONE(Directive)                                                                      \
  {                                                                                                \
    PRAGMA(omp target Directive)                                                                   \
  }                                                                                                \
  break

static int step(int Depth) {
  Section Chosen = choose(below(Arrays)),
          Second = choose((Chosen.Array + 1 + below(Arrays - 1)) % Arrays);
  int Array = Chosen.Array, *P = Chosen.P, From = Chosen.From, Count = Chosen.Count;
  int *Q = Second.P + Second.From, Salt = below(1000), Kind = below(Depth < MaxDepth ? 21 : 16);
  bool IsThere = IS_PRESENT(P + From);
  __typeof__(&Holders[0]) H = &Holders[Array];
  // The end of a construct would not match a section that was mapped anew inside it.
  if (Enclosing[Array] && Kind >= 3 && Kind <= 6)
    return -1;
  // clang-format off
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their directives.
  switch (Kind) {
  case 0: P[From] = H->Value = Salt; break;
  case 1: STANDALONE(enter data map(to : P[From : Count]));
  case 2: STANDALONE(enter data map(always, to : P[From : Count], Q[0 : Second.Count]));
  case 3: STANDALONE(exit data map(from : P[From : Count]));
  case 4: STANDALONE(exit data map(always, from : P[From : Count]));
  case 5: STANDALONE(exit data map(release : P[From : Count]));
  case 6: STANDALONE(exit data map(delete : P[From : Count]));
  case 7: STANDALONE(update to(P[From : Count]) from(Q[0 : Second.Count]));
  case 8: STANDALONE(update from(P[From : Count], H[0]));
  case 9: STANDALONE(update to(H[0]));
  case 10: REGION(map(tofrom : P[From : Count]));
  case 11: REGION(map(always, tofrom : P[From : Count]) map(to : Q[0 : Second.Count]));
  case 12: REGION(map(to : P[From : Count]));
  case 13: if (!IsThere) break; REGION(map(present, from : P[From : Count]));
  case 14: if (!IsThere) break; REGION(map(P[From : 0]));
  case 15:
    if (IS_PRESENT(&H->Value))
      break;
#pragma omp target map(H->Value, H->Data, H->Data[From : Count])
    H->Value = H->Data[From] += (ON_DEVICE(), H->Value % 7);
    break;
  case 16: NEST(map(tofrom : P[From : Count]));
  case 17: NEST(map(to : P[From : Count]));
  case 18: NEST(map(ompx_hold, always, tofrom : P[From : Count]));
  case 19: if (!IsThere) break; NEST(map(from : P[From : Count]));
  default: NEST(map(H[0], H->Data[From : Count]));
  }
  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
  return Kind;
}

static void steps(int Depth) {
  for (int Count = Depth ? below(6) : 40; Count > 0; --Count)
    show(step(Depth));
}

SCENARIO(printNests) {
  for (int Seed = 0; Seed < (isStress() ? 5000 : 200); ++Seed) {
    printf("seed %d\n", Seed);
    State = Seed;
    for (int A = 0; A < Arrays; ++A)
      Holders[A].Data = Pool[A];
    steps(0);
    for (int A = 0; A < Arrays; ++A) {
      Section Rest = choose(A);
#pragma omp target exit data map(delete : Rest.P[Rest.From : Rest.Count])
    }
  }
}
