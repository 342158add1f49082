// What the cases of cuBLAS share. Operands are small whole numbers, so every result is exact, and
// is compared with a plain loop's.

#pragma once

#include "../harness.h"

#include <complex>
#include <cublas_v2.h>
#include <type_traits>

#define ANSWERS(Code, ...)                                                                         \
  do {                                                                                             \
    cublasStatus_t Got = (__VA_ARGS__);                                                            \
    expect(Got == CUBLAS_STATUS_##Code, #__VA_ARGS__, cublasGetStatusName(Got), __FILE__,          \
           __LINE__);                                                                              \
  } while (0)
#define DONE(...) ANSWERS(SUCCESS, __VA_ARGS__)

using Exact = std::complex<double>;
const cublasOperation_t Plain = CUBLAS_OP_N, Flipped = CUBLAS_OP_T, Adjoint = CUBLAS_OP_C;

template <class T>
constexpr bool IsComplex = std::is_same<T, cuComplex>() || std::is_same<T, cuDoubleComplex>();

template <class T> T as(Exact Value) {
  if constexpr (IsComplex<T>)
    return {decltype(T::x)(Value.real()), decltype(T::x)(Value.imag())};
  else
    return T(Value.real());
}

template <class T> Exact exact(T Value) {
  if constexpr (IsComplex<T>)
    return {Value.x, Value.y};
  else if constexpr (std::is_arithmetic<T>())
    return Value;
  else
    return float(Value);
}

inline cublasHandle_t newHandle() {
  cublasHandle_t Handle;
  DONE(cublasCreate(&Handle));
  return Handle;
}

// A batch of matrices in managed memory, with gaps between their columns. `Expected` starts as a
// copy, which a case changes as the routine should.
template <class T> struct Matrices {
  int Rows, Columns, Ld, Count;
  long long Stride;
  T *Data, **List;
  std::vector<Exact> Expected;

  Matrices(int Rows, int Columns, int Count = 1, cublasOperation_t Op = Plain)
      : Rows(Op == Plain ? Rows : Columns), Columns(Op == Plain ? Columns : Rows),
        Ld((this->Rows + 8) / 4 * 4), Count(Count), Stride(Ld * (this->Columns + 4LL)),
        Expected(Stride * Count) {
    OK(cudaMallocManaged(&Data, Expected.size() * sizeof(T)));
    OK(cudaMallocManaged(&List, Count * sizeof(T *)));
    for (size_t At = 0; At < Expected.size(); ++At)
      Expected[At] = exact(Data[At] = as<T>({rand() % 5 - 2.0, rand() % 5 - 2.0}));
    for (int Item = 0; Item < Count; ++Item)
      List[Item] = Data + Item * Stride;
  }
  Matrices(const Matrices &) = delete;
  ~Matrices() { cudaFree(Data), cudaFree(List); }

  Exact &operator()(int Row, int Column, int Item = 0) {
    return Expected[Item * Stride + Column * Ld + Row];
  }
  Exact under(cublasOperation_t Op, int Row, int Column, int Item = 0) {
    return Op == Plain     ? (*this)(Row, Column, Item)
           : Op == Flipped ? (*this)(Column, Row, Item)
                           : conj((*this)(Column, Row, Item));
  }
  // Calls `Visit(Row, Column, Item)` for each element, and expects what it gives.
  template <class F> void expectEach(F Visit) {
    for (int Item = 0; Item < Count; ++Item)
      for (int Column = 0; Column < Columns; ++Column)
        for (int Row = 0; Row < Rows; ++Row)
          (*this)(Row, Column, Item) = Visit(Row, Column, Item);
  }
  void store() {
    for (size_t At = 0; At < Expected.size(); ++At)
      Data[At] = as<T>(Expected[At]);
  }
  // The gaps count too.
  bool isRight(double Tolerance = 0) {
    OK(cudaDeviceSynchronize());
    for (size_t At = 0; At < Expected.size(); ++At)
      if (!(norm(exact(Data[At]) - exact(as<T>(Expected[At]))) <= Tolerance * Tolerance))
        return false;
    return true;
  }
};

// One element of op(A) op(B).
template <class T>
Exact product(Matrices<T> &A, cublasOperation_t OpA, Matrices<T> &B, cublasOperation_t OpB, int Row,
              int Column, int Item = 0) {
  Exact Sum = 0;
  for (int At = 0; At < (OpA == Plain ? A.Columns : A.Rows); ++At)
    Sum += A.under(OpA, Row, At, Item) * B.under(OpB, At, Column, Item);
  return Sum;
}
