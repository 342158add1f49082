// The general product in cuBLAS and cuBLASLt.

#include "blas.h"

#include <cmath>
#include <cublasLt.h>

struct Shape {
  int M, N, K, Count;
};

// Calls `Gemm` with the operations, A, B and C, and expects it to add 2 op(A) op(B) to minus C.
// Some shapes are shared among workers, and some are longer than a block that is converted.
template <class In, class Out, class F> static void multiplies(F Gemm) {
  for (Shape It : {Shape{4, 4, 4, 5},
                   {130, 68, 100, 1},
                   {20, 792, 8, 2},
                   {800, 4, 12, 1},
                   {8, 4, 1600, 1},
                   {12, 8, 0, 1}})
    for (auto [OpA, OpB] :
         {std::pair(Plain, Plain), {Flipped, Plain}, {Plain, Adjoint}, {Adjoint, Flipped}}) {
      Matrices<In> A(It.M, It.K, It.Count, OpA), B(It.K, It.N, It.Count, OpB);
      Matrices<Out> C(It.M, It.N, It.Count);
      DONE(Gemm(OpA, OpB, It, A, B, C));
      C.expectEach([&, OpA = OpA, OpB = OpB](int Row, int Column, int Item) {
        return 2.0 * product(A, OpA, B, OpB, Row, Column, Item) - C(Row, Column, Item);
      });
      EXPECT(C.isRight());
    }
}

template <class T, class F, class G, class H>
static void hasEachForm(F Single, G Listed, H Strided) {
  cublasHandle_t Handle = newHandle();
  const T Alpha = as<T>(2), Beta = as<T>(-1);
  multiplies<T, T>([&](auto OpA, auto OpB, Shape It, auto &A, auto &B, auto &C) {
    if (It.Count == 1)
      return Single(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, A.Data, A.Ld, B.Data, B.Ld, &Beta,
                    C.Data, C.Ld);
    if (OpA == Plain)
      return Listed(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, A.List, A.Ld, B.List, B.Ld, &Beta,
                    C.List, C.Ld, It.Count);
    return Strided(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, A.Data, A.Ld, A.Stride, B.Data, B.Ld,
                   B.Stride, &Beta, C.Data, C.Ld, C.Stride, It.Count);
  });
}

CASE(blasProductsOfEachType) {
  hasEachForm<float>(cublasSgemm, cublasSgemmBatched, cublasSgemmStridedBatched);
  hasEachForm<double>(cublasDgemm, cublasDgemmBatched, cublasDgemmStridedBatched);
  hasEachForm<cuComplex>(cublasCgemm, cublasCgemmBatched, cublasCgemmStridedBatched);
  hasEachForm<cuDoubleComplex>(cublasZgemm, cublasZgemmBatched, cublasZgemmStridedBatched);
  hasEachForm<__half>(cublasHgemm, cublasHgemmBatched, cublasHgemmStridedBatched);
}

template <class In, class Out, class Scale, class Compute>
static void mixes(cudaDataType From, cudaDataType To, Compute Precision) {
  cublasHandle_t Handle = newHandle();
  const Scale Alpha = 2, Beta = -1;
  const auto Any = CUBLAS_GEMM_DEFAULT;
  multiplies<In, Out>([&](auto OpA, auto OpB, Shape It, auto &A, auto &B, auto &C) {
    if (It.Count == 1)
      return cublasGemmEx(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, A.Data, From, A.Ld, B.Data,
                          From, B.Ld, &Beta, C.Data, To, C.Ld, Precision, Any);
    if (OpA == Plain)
      return cublasGemmBatchedEx(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, (void **)A.List, From,
                                 A.Ld, (void **)B.List, From, B.Ld, &Beta, (void **)C.List, To,
                                 C.Ld, It.Count, Precision, Any);
    return cublasGemmStridedBatchedEx(Handle, OpA, OpB, It.M, It.N, It.K, &Alpha, A.Data, From,
                                      A.Ld, A.Stride, B.Data, From, B.Ld, B.Stride, &Beta, C.Data,
                                      To, C.Ld, C.Stride, It.Count, Precision, Any);
  });
}

CASE(blasProductsOfMixedTypes) {
  mixes<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  mixes<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F);
  mixes<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
}

// A float cannot hold this sum.
CASE(blasProductsOfBytesAreExact) {
  const int K = 4100, One = 1, Zero = 0;
  Matrices<int8_t> A(K, 4);
  Matrices<int> C(4, 4);
  A.expectEach([](int Row, int, int) { return Row ? 127 : 2; });
  A.store();
  DONE(cublasGemmEx(newHandle(), Flipped, Plain, 4, 4, K, &One, A.Data, CUDA_R_8I, A.Ld, A.Data,
                    CUDA_R_8I, A.Ld, &Zero, C.Data, CUDA_R_32I, C.Ld, CUBLAS_COMPUTE_32I,
                    CUBLAS_GEMM_DEFAULT));
  C.expectEach([](int, int, int) { return 127 * 127 * (K - 1) + 4; });
  EXPECT(C.isRight());
}

CASE(blasFactorsOfZeroReadNothing) {
  cublasHandle_t Handle = newHandle();
  const float Zero = 0, One = 1;
  Matrices<float> A(8, 8), C(8, 8);
  Matrices<__half> H(8, 8);
  C.expectEach([](int, int, int) { return NAN; });
  C.store();
  DONE(cublasSgemmEx(Handle, Plain, Plain, 8, 8, 8, &One, H.Data, CUDA_R_16F, H.Ld, H.Data,
                     CUDA_R_16F, H.Ld, &Zero, C.Data, CUDA_R_32F, C.Ld));
  DONE(cublasSgemm(Handle, Plain, Plain, 8, 8, 8, &Zero, nullptr, 8, nullptr, 8, &One, C.Data,
                   C.Ld));
  C.expectEach([&](int Row, int Column, int) { return product(H, Plain, H, Plain, Row, Column); });
  EXPECT(C.isRight());
}

CASE(blasProductsCheckTheirArguments) {
  cublasHandle_t Handle = newHandle();
  Matrices<float> C(4, 4);
  const float One = 1;
  auto Gemm = [&](cublasOperation_t Op, int M, int K, int Lda, int Ldb, int Ldc,
                  const float *Alpha) {
    return cublasSgemm(Handle, Op, Plain, M, 2, K, Alpha, C.Data, Lda, C.Data, Ldb, &One, C.Data,
                       Ldc);
  };
  ANSWERS(INVALID_VALUE, Gemm(Plain, -1, 3, 4, 4, 4, &One));
  ANSWERS(INVALID_VALUE, Gemm(Plain, 4, 3, 3, 4, 4, &One));
  ANSWERS(INVALID_VALUE, Gemm(Flipped, 2, 3, 2, 4, 4, &One));
  ANSWERS(INVALID_VALUE, Gemm(Plain, 4, 3, 4, 2, 4, &One));
  ANSWERS(INVALID_VALUE, Gemm(Plain, 4, 3, 4, 4, 3, &One));
  ANSWERS(INVALID_VALUE, Gemm(Plain, 4, 3, 4, 4, 4, nullptr));
  ANSWERS(INVALID_VALUE, Gemm(cublasOperation_t(3), 4, 3, 4, 4, 4, &One));
  DONE(Gemm(Plain, 0, 3, 1, 4, 1, &One));
  EXPECT(C.isRight());
}

// A product of cuBLASLt, which is described as it is made.
struct Matmul {
  cublasLtMatmulDesc_t Description;
  cublasLtOrder_t Order = CUBLASLT_ORDER_COL;

  Matmul() { DONE(cublasLtMatmulDescCreate(&Description, CUBLAS_COMPUTE_32F, CUDA_R_32F)); }
  ~Matmul() { DONE(cublasLtMatmulDescDestroy(Description)); }

  template <class T> void set(cublasLtMatmulDescAttributes_t Name, T Value) {
    T Back;
    size_t Size;
    DONE(cublasLtMatmulDescSetAttribute(Description, Name, &Value, sizeof(T)));
    DONE(cublasLtMatmulDescGetAttribute(Description, Name, &Back, sizeof(T), &Size));
    EXPECT(Back == Value && Size == sizeof(T));
  }

  template <class T> cublasLtMatrixLayout_t layout(Matrices<T> &It) {
    cublasLtMatrixLayout_t Layout;
    bool IsRow = Order == CUBLASLT_ORDER_ROW;
    DONE(cublasLtMatrixLayoutCreate(&Layout, sizeof(T) == 2 ? CUDA_R_16BF : CUDA_R_32F,
                                    IsRow ? It.Columns : It.Rows, IsRow ? It.Rows : It.Columns,
                                    It.Ld));
    DONE(cublasLtMatrixLayoutSetAttribute(Layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &Order, 4));
    DONE(
        cublasLtMatrixLayoutSetAttribute(Layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &It.Count, 4));
    DONE(cublasLtMatrixLayoutSetAttribute(Layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                          &It.Stride, 8));
    return Layout;
  }

  template <class T>
  cublasStatus_t run(float Alpha, Matrices<T> &A, Matrices<T> &B, float Beta, Matrices<T> &C,
                     Matrices<T> &D) {
    cublasLtHandle_t Handle;
    cublasLtMatmulPreference_t Preference;
    cublasLtMatmulHeuristicResult_t Best;
    int Found = 7;
    DONE(cublasLtCreate(&Handle));
    DONE(cublasLtMatmulPreferenceCreate(&Preference));
    auto InA = layout(A), InB = layout(B), InC = layout(C), InD = layout(D);
    auto Status = cublasLtMatmulAlgoGetHeuristic(Handle, Description, InA, InB, InC, InD,
                                                 Preference, 1, &Best, &Found);
    if (Status != CUBLAS_STATUS_SUCCESS)
      return Status;
    EXPECT(Found == 1);
    return cublasLtMatmul(Handle, Description, &Alpha, A.Data, InA, B.Data, InB, &Beta, C.Data, InC,
                          D.Data, InD, &Best.algo, nullptr, 0, nullptr);
  }
};

CASE(blasLtMultipliesInEitherOrder) {
  for (cublasLtOrder_t Order : {CUBLASLT_ORDER_COL, CUBLASLT_ORDER_ROW})
    multiplies<float, float>([&](auto OpA, auto OpB, Shape, auto &A, auto &B, auto &C) {
      // Read by rows, the same memory holds the transposes, whose product is the reverse.
      bool IsRow = Order == CUBLASLT_ORDER_ROW;
      Matmul It;
      It.Order = Order;
      It.set(CUBLASLT_MATMUL_DESC_TRANSA, IsRow ? OpB : OpA);
      It.set(CUBLASLT_MATMUL_DESC_TRANSB, IsRow ? OpA : OpB);
      return It.run(2, IsRow ? B : A, IsRow ? A : B, -1, C, C);
    });
  Matrices<float> A(4, 8);
  ANSWERS(INVALID_VALUE, Matmul().run(1, A, A, 0, A, A));
}

static double gelu(double X) {
  return X / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (X + 0.044715 * X * X * X)));
}

template <class T> static void hasEpilogues(double Tolerance) {
  const int M = 808, N = 24, K = 8;
  Matrices<T> A(M, K), B(K, N), C(M, N), D(M, N), Bias(M, 1), Inner(M, N);
  Matmul It;
  It.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, Bias.Data);
  It.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, Inner.Data);
  It.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(Inner.Ld));
  auto Sum = [&](int Row, int Column) {
    return (0.125 * product(A, Plain, B, Plain, Row, Column) + 0.5 * C(Row, Column)).real();
  };
  auto Gives = [&](cublasLtEpilogue_t Epilogue, auto Element) {
    It.set(CUBLASLT_MATMUL_DESC_EPILOGUE, Epilogue);
    DONE(It.run(0.125, A, B, 0.5, C, D));
    D.expectEach([&](int Row, int Column, int) {
      return Element(Sum(Row, Column), Bias(Row, 0).real(), Inner(Row, Column).real());
    });
    return D.isRight(Tolerance) && C.isRight();
  };
  EXPECT(Gives(CUBLASLT_EPILOGUE_DEFAULT, [](double X, double, double) { return X; }));
  EXPECT(Gives(CUBLASLT_EPILOGUE_RELU_BIAS,
               [](double X, double Add, double) { return std::fmax(X + Add, 0); }));
  EXPECT(Gives(CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
               [](double X, double Add, double) { return gelu(X + Add); }));
  Inner.expectEach([&](int Row, int Column, int) { return Sum(Row, Column) + Bias(Row, 0); });
  EXPECT(Inner.isRight());
  EXPECT(Gives(CUBLASLT_EPILOGUE_DGELU, [](double X, double, double At) {
    return X * (gelu(At + 1e-6) - gelu(At - 1e-6)) / 2e-6;
  }));

  EXPECT(Gives(CUBLASLT_EPILOGUE_BGRADA, [](double X, double, double) { return X; }));
  Matrices<T> Ones(K, 1);
  Ones.expectEach([](int, int, int) { return 1; });
  Bias.expectEach([&](int Row, int, int) { return product(A, Plain, Ones, Plain, Row, 0); });
  EXPECT(Bias.isRight());
  EXPECT(Gives(CUBLASLT_EPILOGUE_BGRADB, [](double X, double, double) { return X; }));
  Bias.expectEach([&](int Row, int, int) {
    return Row < N ? product(B, Flipped, Ones, Plain, Row, 0) : Bias(Row, 0);
  });
  EXPECT(Bias.isRight());
}

CASE(blasLtHasEpilogues) {
  hasEpilogues<float>(1e-3);
  hasEpilogues<__nv_bfloat16>(0.04);
}
