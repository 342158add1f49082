// User-defined mappers, lambdas and C++ objects.

#include "harness.h"

#include <vector>

namespace {

struct Vector {
  int Length;
  int *Data;
};
#pragma omp declare mapper(Vector V) map(V, V.Data[0 : V.Length])
#pragma omp declare mapper(onlyData : Vector V) map(V.Data[0 : V.Length])

struct Nest {
  int Unmapped;
  Vector Inner;
  Vector *Others;
};
#pragma omp declare mapper(Nest N) map(N.Inner, N.Others[0 : 2])

} // namespace

TEST(aMappedArrayDoesNotStayOnTheDevice) {
  int Data[3][2] = {{1, 2}, {3, 4}, {5, 6}}, Sum = 0;
  Vector Vectors[3] = {{2, Data[0]}, {2, Data[1]}, {2, Data[2]}};
  for (int Length : {2, 1}) {
    Vectors[1].Length = Length;
#pragma omp target map(Vectors[0 : 3]) map(from : Sum)
    Sum = (ON_DEVICE(), Vectors[1].Length + ++Vectors[2].Data[1] * 10);
    CHECK_EQ(Sum, Length + Data[2][1] * 10);
    CHECK(!IS_PRESENT(Vectors) && !IS_PRESENT(Data[0]) && Vectors[2].Data == Data[2]);
  }
  CHECK_EQ(Data[2][1], 8);
}

TEST(aMapperCountsReferencesAndTakesModifiers) {
  int Data[2] = {1, 2};
  Vector V = {2, Data};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V)
  Data[0] = 10;
#pragma omp target map(V)
  V.Data[1] += (ON_DEVICE(), V.Data[0]);
  CHECK_EQ(Data[1], 2);
#pragma omp target update from(V)
  CHECK(Data[0] == 1 && Data[1] == 3 && V.Data == Data);
  Data[0] = 20;
#pragma omp target map(always, present, tofrom : V)
  V.Data[1] += (ON_DEVICE(), V.Data[0]);
  CHECK_EQ(Data[1], 23);
#pragma omp target exit data map(delete : V)
  CHECK(!IS_PRESENT(&V) && !IS_PRESENT(Data));
}

TEST(mappersNestAndHaveNames) {
  int Data[3] = {1, 2, 3};
  Vector Others[2] = {{1, Data + 1}, {0, nullptr}}, Single = {1, Data + 2};
  Nest N = {0, {1, Data}, Others};
  bool IsNull = false;
#pragma omp target map(N) map(mapper(onlyData), tofrom : Single) map(from : IsNull)
  {
    ON_DEVICE();
    N.Others[0].Data[0] += N.Inner.Data[0] + Single.Data[0]++;
    IsNull = !N.Others[1].Data;
  }
  CHECK(Data[1] == 6 && Data[2] == 4 && IsNull && N.Others == Others && Single.Data == Data + 2);
  CHECK(!IS_PRESENT(&N.Inner) && !IS_PRESENT(Others) && !IS_PRESENT(&Single.Data));
}

// The index of a component's parent has only 16 bits.
TEST(aMapperHandlesMoreThan65536Components) {
  const int Count = 40000;
  std::vector<int> Data(Count, 1);
  std::vector<Vector> Storage(Count);
  Vector *Vectors = Storage.data();
  for (int I = 0; I < Count; ++I)
    Vectors[I] = {1, &Data[I]};
#pragma omp target map(Vectors[0 : Count])
  for (int I = 0; I < Count; ++I)
    Vectors[I].Data[0] += (ON_DEVICE(), I);
  for (int I = 0; I < Count; ++I)
    CHECK(Data[I] == I + 1 && Vectors[I].Data == &Data[I] && !IS_PRESENT(&Data[I]));
  CHECK(!IS_PRESENT(Vectors));
}

template <typename Function> static void callMapped(Function Body) {
#pragma omp target
  Body();
}

template <typename Function> static void callPrivate(Function Body) {
#pragma omp target firstprivate(Body)
  Body();
}

TEST(aLambdaCapturesTheDevicesCopies) {
  int X = 1, Data[2] = {0}, *Pointer = Data, Step = 2;
  auto Body = [&X, Pointer, Step] { Pointer[1] = X += (ON_DEVICE(), Step); };
#pragma omp target data map(X, Data)
  {
    callMapped(Body);
    callPrivate(Body);
    CHECK(X == 1 && Data[1] == 0);
  }
  CHECK(X == 5 && Data[1] == 5);
}

namespace {

struct Counter {
  int Count = 0, *Log = nullptr;

  void advance() {
#pragma omp target map(Count, Log[0 : 2])
    Log[Count++] = (ON_DEVICE(), 7);
  }

  void advanceInLambdas() {
    auto Body = [this] { Count += (ON_DEVICE(), 10); };
#pragma omp target data map(Count)
    {
      callMapped(Body);
      callPrivate(Body);
      CHECK_EQ(Count, 2);
    }
  }
};

} // namespace

struct Constructed {
  int Side;
  Constructed() : Side(omp_is_initial_device() ? 1 : 2) {}
};
Constructed Object;
#pragma omp declare target enter(Object)

TEST(methodsMapMembersAndConstructorsRunOnTheDevice) {
  int Log[2] = {0};
  Counter C = {0, Log};
  C.advance();
  C.advance();
  CHECK(C.Count == 2 && C.Log == Log && Log[1] == 7 && Object.Side == 1);
  C.advanceInLambdas();
  CHECK_EQ(C.Count, 22);
#pragma omp target update from(Object)
  CHECK_EQ(Object.Side, 2);
}

namespace {
struct Field {
  long Header[4] = {};
  int Cells[4] = {};

  void checkDeviceAddresses() {
    int *const Host = Cells;
#pragma omp target data map(Cells) use_device_addr(Cells)
    CHECK(Cells == omp_get_mapped_ptr(Host, 0));
#pragma omp target data map(Cells[1 : 2]) use_device_addr(Cells)
    CHECK(Cells + 1 == omp_get_mapped_ptr(Host + 1, 0));
  }
};
} // namespace

TEST(aMappedMemberGivesItsOwnDeviceAddress) { Field().checkDeviceAddresses(); }
