// cuBLAS's handles, copies and routines, other than the general product.

#include "../graphs.h"
#include "blas.h"

#include <algorithm>

CASE(blasHandlesKeepTheirSettings) {
  cublasHandle_t Handle = newHandle(), Other = newHandle();
  cudaStream_t Stream = newStream(), Current;
  cublasMath_t Math;
  cublasPointerMode_t Mode;
  int Version, Major;
  DONE(cublasSetStream_v2(Handle, Stream));
  DONE(cublasSetMathMode(Handle, CUBLAS_TF32_TENSOR_OP_MATH));
  DONE(cublasSetPointerMode(Handle, CUBLAS_POINTER_MODE_DEVICE));
  ANSWERS(INVALID_VALUE, cublasSetPointerMode(Handle, cublasPointerMode_t(2)));
  DONE(cublasSetWorkspace(Handle, upload(Ints(256)), 1024));
  DONE(cublasGetStream(Handle, &Current));
  DONE(cublasGetMathMode(Handle, &Math));
  DONE(cublasGetPointerMode(Handle, &Mode));
  EXPECT(Current == Stream && Math == CUBLAS_TF32_TENSOR_OP_MATH &&
         Mode == CUBLAS_POINTER_MODE_DEVICE);
  DONE(cublasGetStream(Other, &Current));
  DONE(cublasGetVersion(Handle, &Version));
  DONE(cublasGetProperty(MAJOR_VERSION, &Major));
  EXPECT(Current == nullptr && Version == CUBLAS_VERSION && Major == CUBLAS_VER_MAJOR);
  DONE(cublasDestroy(Handle));
  ANSWERS(NOT_INITIALIZED, cublasSetStream(nullptr, Stream));
}

CASE(blasCopiesFollowTheirSpacing) {
  Ints From{1, 2, 3, 4, 5, 6}, Back(6);
  int *Device = upload(Ints(8));
  DONE(cublasSetVector(3, sizeof(int), From.data(), 2, Device, 3));
  EXPECT(download(Device, 8) == Ints{1, 0, 0, 3, 0, 0, 5, 0});
  DONE(cublasSetMatrixAsync(2, 2, sizeof(int), From.data(), 3, Device, 4, nullptr));
  DONE(cublasGetVector(6, sizeof(int), Device, 1, Back.data(), 1));
  EXPECT(Back == Ints{1, 2, 0, 3, 4, 5});
  DONE(cublasGetMatrix(1, 2, sizeof(int), Device + 3, 3, Back.data(), 2));
  EXPECT(Back == Ints{3, 2, 5, 3, 4, 5});
  DONE(cublasSetVector(0, sizeof(int), From.data(), 1, Device, 1));
  ANSWERS(INVALID_VALUE, cublasSetVector(3, sizeof(int), From.data(), 0, Device, 1));
}

// Long enough to be shared among workers. A row of the matrix is a vector with an increment.
CASE(blasVectorsInEitherDirection) {
  const int N = 90001;
  cublasHandle_t Handle = newHandle();
  Matrices<float> X(N, 1), Y(1, N);
  const float Two = 2, Three = 3;
  for (int Sign : {1, -1}) {
    auto Paired = [&](int At) -> Exact & { return Y(0, Sign > 0 ? At : N - 1 - At); };
    DONE(cublasSaxpy(Handle, N, &Two, X.Data, 1, Y.Data, Sign * Y.Ld));
    DONE(cublasSswap(Handle, N, X.Data, 1, Y.Data, Sign * Y.Ld));
    DONE(cublasSrot(Handle, N, X.Data, 1, Y.Data, Sign * Y.Ld, &Two, &Three));
    DONE(cublasSscal(Handle, N, &Three, Y.Data, Y.Ld));
    for (int At = 0; At < N; ++At) {
      Exact First = Paired(At) + 2.0 * X(At, 0), Second = X(At, 0);
      X(At, 0) = 2.0 * First + 3.0 * Second;
      Paired(At) = 3.0 * (2.0 * Second - 3.0 * First);
    }
    EXPECT(X.isRight() && Y.isRight());
    DONE(cublasScopy(Handle, N, Y.Data, Sign * Y.Ld, X.Data, 1));
    X.expectEach([&](int At, int, int) { return Paired(At); });
    EXPECT(X.isRight());
  }
}

CASE(blasReductionsCountFromOne) {
  cublasHandle_t Handle = newHandle();
  Matrices<double> X(5, 1);
  std::copy_n(std::vector<double>{2, -4, 0, 4, 0}.data(), 5, X.Data);
  double Value;
  int Index;
  auto Gives = [](cublasStatus_t Status, const auto &Result, double Wanted) {
    return Status == CUBLAS_STATUS_SUCCESS && std::abs(Result - Wanted) < 1e-14;
  };
  EXPECT(Gives(cublasDdot(Handle, 2, X.Data, 1, X.Data + 1, -2, &Value), Value, 24));
  EXPECT(Gives(cublasDnrm2(Handle, 5, X.Data, 1, &Value), Value, 6));
  EXPECT(Gives(cublasDasum(Handle, 5, X.Data, 1, &Value), Value, 10));
  EXPECT(Gives(cublasIdamax(Handle, 5, X.Data, 1, &Index), Index, 2));
  EXPECT(Gives(cublasIdamin(Handle, 5, X.Data, 1, &Index), Index, 3));
  EXPECT(Gives(cublasIdamax(Handle, 0, X.Data, 1, &Index), Index, 0));
  EXPECT(Gives(cublasDnrm2(Handle, 5, X.Data, -1, &Value), Value, 0));
  EXPECT(Gives(cublasDdot(Handle, -1, X.Data, 1, X.Data, 1, &Value), Value, 0));
}

template <class T, class R, class F, class G, class H>
static void complexVectors(F Dotu, F Dotc, G Asum, H Scal) {
  cublasHandle_t Handle = newHandle();
  Matrices<T> X(37, 1), Y(37, 1);
  T Unconjugated, Conjugated;
  R Sum, Two = 2;
  DONE(Dotu(Handle, 37, X.Data, 1, Y.Data, 1, &Unconjugated));
  DONE(Dotc(Handle, 37, X.Data, 1, Y.Data, 1, &Conjugated));
  EXPECT(exact(Unconjugated) == product(X, Flipped, Y, Plain, 0, 0));
  EXPECT(exact(Conjugated) == product(X, Adjoint, Y, Plain, 0, 0));
  DONE(Asum(Handle, 37, X.Data, 1, &Sum));
  DONE(Scal(Handle, 37, &Two, X.Data, 1));
  X.expectEach([&](int At, int, int) {
    Sum -= std::abs(X(At, 0).real()) + std::abs(X(At, 0).imag());
    return 2.0 * X(At, 0);
  });
  EXPECT(Sum == 0 && X.isRight());
}

CASE(blasComplexVectors) {
  complexVectors<cuComplex, float>(cublasCdotu, cublasCdotc, cublasScasum, cublasCsscal);
  complexVectors<cuDoubleComplex, double>(cublasZdotu, cublasZdotc, cublasDzasum, cublasZdscal);
}

CASE(blasScalarsAreReadInStreamOrder) {
  cublasHandle_t Handle = newHandle();
  cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  Matrices<float> X(1, 1), Dot(1, 1);
  float Factor = 3;
  X.Data[0] = 1;
  DONE(cublasSetStream(Handle, Stream));
  DONE(cublasSscal(Handle, 1, &Factor, X.Data, 1));
  EXPECT(waitsFor(Stream, [&] { DONE(cublasSasum(Handle, 1, X.Data, 1, &Factor)); }) &&
         Factor == 3);
  Gate Held(Stream);
  DONE(cublasSscal(Handle, 1, &Factor, X.Data, 1));
  Factor = 100;
  DONE(cublasSetPointerMode(Handle, CUBLAS_POINTER_MODE_DEVICE));
  DONE(cublasSdot(Handle, 1, X.Data, 1, X.Data, 1, Dot.Data));
  DONE(cublasSscal(Handle, 1, Dot.Data, X.Data, 1));
  dawdle();
  EXPECT(X.Data[0] == 3);
  Held.open();
  OK(cudaStreamSynchronize(Stream));
  EXPECT(Dot.Data[0] == 81 && X.Data[0] == 729);
}

using Z = cuDoubleComplex;
const Z Alpha{2, 1}, Beta{-1, 3};

CASE(blasMatrixAndVectors) {
  cublasHandle_t Handle = newHandle();
  const int M = 333, N = 290;
  for (cublasOperation_t Op : {Plain, Flipped, Adjoint}) {
    Matrices<Z> A(M, N, 1, Op), X(N, 1), Y(1, M);
    DONE(cublasZgemv(Handle, Op, A.Rows, A.Columns, &Alpha, A.Data, A.Ld, X.Data, 1, &Beta, Y.Data,
                     -Y.Ld));
    Y.expectEach([&](int, int At, int) {
      return exact(Alpha) * product(A, Op, X, Plain, M - 1 - At, 0) + exact(Beta) * Y(0, At);
    });
    EXPECT(Y.isRight());
  }
  Matrices<Z> A(M, N), X(M, 1), Y(N, 1);
  DONE(cublasZgeru(Handle, M, N, &Alpha, X.Data, 1, Y.Data, 1, A.Data, A.Ld));
  DONE(cublasZgerc(Handle, M, N, &Beta, X.Data, 1, Y.Data, -1, A.Data, A.Ld));
  A.expectEach([&](int Row, int Column, int) {
    return A(Row, Column) +
           X(Row, 0) * (exact(Alpha) * Y(Column, 0) + exact(Beta) * conj(Y(N - 1 - Column, 0)));
  });
  EXPECT(A.isRight());
  ANSWERS(INVALID_VALUE, cublasZgeru(Handle, M, N, &Alpha, X.Data, 0, Y.Data, 1, A.Data, A.Ld));
  ANSWERS(INVALID_VALUE,
          cublasZgemv(Handle, Flipped, M, N, &Alpha, A.Data, N, X.Data, 1, &Beta, Y.Data, 1));
}

CASE(blasSumsOfMatrices) {
  cublasHandle_t Handle = newHandle();
  const int M = 300, N = 301;
  const Z Zero{};
  for (cublasOperation_t Op : {Plain, Flipped, Adjoint}) {
    Matrices<Z> A(M, N, 1, Op), C(M, N);
    DONE(cublasZgeam(Handle, Op, Plain, M, N, &Alpha, A.Data, A.Ld, &Zero, nullptr, M, C.Data,
                     C.Ld));
    DONE(cublasZgeam(Handle, Plain, Op, M, N, &Beta, C.Data, C.Ld, &Alpha, A.Data, A.Ld, C.Data,
                     C.Ld));
    C.expectEach([&](int Row, int Column, int) {
      return (exact(Beta) + 1.0) * exact(Alpha) * A.under(Op, Row, Column);
    });
    EXPECT(C.isRight());
    ANSWERS(INVALID_VALUE, cublasZgeam(Handle, Flipped, Plain, M, M, &Beta, C.Data, C.Ld, &Zero,
                                       A.Data, A.Ld, C.Data, C.Ld));
  }
}

CASE(blasSymmetricUpdatesKeepToTheirTriangle) {
  cublasHandle_t Handle = newHandle();
  const int N = 201, K = 45;
  for (cublasFillMode_t Fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER})
    for (cublasOperation_t Op : {Plain, Flipped}) {
      Matrices<Z> A(N, K, 1, Op), C(N, N);
      DONE(cublasZsyrk(Handle, Fill, Op, N, K, &Alpha, A.Data, A.Ld, &Beta, C.Data, C.Ld));
      C.expectEach([&](int Row, int Column, int) {
        if (Fill == CUBLAS_FILL_MODE_LOWER ? Row < Column : Row > Column)
          return C(Row, Column);
        return exact(Alpha) * product(A, Op, A, Op == Plain ? Flipped : Plain, Row, Column) +
               exact(Beta) * C(Row, Column);
      });
      EXPECT(C.isRight());
    }
}

CASE(blasTriangularSystems) {
  cublasHandle_t Handle = newHandle();
  const int M = 130, N = 101;
  const double Half = 0.5;
  for (cublasSideMode_t Side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT})
    for (int Count : {1, 3}) {
      int Order = Side == CUBLAS_SIDE_LEFT ? M : N;
      Matrices<double> A(Order, Order, Count), X(M, N, Count), B(M, N, Count);
      A.expectEach([&](int Row, int Column, int Item) {
        return Row == Column ? 64 : Row < Column ? A(Row, Column, Item) : 0;
      });
      B.expectEach([&](int Row, int Column, int Item) {
        return 2.0 * (Side == CUBLAS_SIDE_LEFT ? product(A, Flipped, X, Plain, Row, Column, Item)
                                               : product(X, Plain, A, Flipped, Row, Column, Item));
      });
      A.store(), B.store();
      const auto Fill = CUBLAS_FILL_MODE_UPPER;
      const auto Diagonal = CUBLAS_DIAG_NON_UNIT;
      DONE(Count == 1 ? cublasDtrsm(Handle, Side, Fill, Flipped, Diagonal, M, N, &Half, A.Data,
                                    A.Ld, B.Data, B.Ld)
                      : cublasDtrsmBatched(Handle, Side, Fill, Flipped, Diagonal, M, N, &Half,
                                           A.List, A.Ld, B.List, B.Ld, Count));
      B.expectEach([&](int Row, int Column, int Item) { return X(Row, Column, Item); });
      EXPECT(B.isRight(1e-9));
    }
}

CASE(blasFactorsSolveAndInvert) {
  cublasHandle_t Handle = newHandle();
  const int N = 9, Count = 3;
  for (bool HasPivots : {true, false}) {
    Matrices<double> A(N, N, Count), X(N, 2, Count), B(N, 2, Count), Inverse(N, N, Count);
    // With pivots, the large elements lie off the diagonal.
    A.expectEach([&](int Row, int Column, int Item) {
      return Row == (Column + HasPivots) % N ? 32 : A(Row, Column, Item);
    });
    B.expectEach([&](int Row, int Column, int Item) {
      return product(A, Flipped, X, Plain, Row, Column, Item);
    });
    A.store(), B.store();
    int *Pivots = HasPivots ? upload(Ints(N * Count)) : nullptr, *Infos = upload(Ints(Count, 7)),
        Info = 7;
    DONE(cublasDgetrfBatched(Handle, N, A.List, A.Ld, Pivots, Infos, Count));
    DONE(cublasDgetrsBatched(Handle, Flipped, N, 2, A.List, A.Ld, Pivots, B.List, B.Ld, &Info,
                             Count));
    DONE(cublasDgetriBatched(Handle, N, A.List, A.Ld, Pivots, Inverse.List, Inverse.Ld, Infos,
                             Count));
    B.expectEach([&](int Row, int Column, int Item) { return X(Row, Column, Item); });
    EXPECT(B.isRight(1e-9) && Info == 0 && download(Infos, Count) == Ints(Count));
    Inverse.Expected.assign(Inverse.Data, Inverse.Data + Inverse.Expected.size());
    for (int At = 0; At < N * N; ++At)
      EXPECT(abs(product(A, Plain, Inverse, Plain, At / N, At % N, 2) - double(At / N == At % N)) <
             1e-9);

    A.expectEach([&](int Row, int Column, int Item) {
      return Item == 1 && Column == 4 ? 0 : Row == Column;
    });
    A.store();
    DONE(cublasDgetrfBatched(Handle, N, A.List, A.Ld, Pivots, Infos, Count));
    EXPECT(download(Infos, Count) == Ints{0, 5, 0});
  }
}

CASE(blasCallsCanBeCaptured) {
  cublasHandle_t Handle = newHandle();
  cudaStream_t Stream = newStream();
  Matrices<float> A(1, 1), C(1, 1);
  float Factor = 2;
  A.Data[0] = C.Data[0] = 1;
  DONE(cublasSetStream(Handle, Stream));
  cudaGraphExec_t Graph = instantiate(captured(Stream, [&] {
    DONE(cublasSscal(Handle, 1, &Factor, A.Data, 1));
    DONE(cublasSgemm(Handle, Plain, Plain, 1, 1, 1, &Factor, A.Data, 1, A.Data, 1, &Factor, C.Data,
                     1));
  }));
  Factor = 100;
  for (int Launch = 0; Launch < 3; ++Launch)
    OK(cudaGraphLaunch(Graph, Stream));
  OK(cudaStreamSynchronize(Stream));
  EXPECT(A.Data[0] == 8 && C.Data[0] == 232);
}
