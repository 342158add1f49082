// C++: a template, and an object that a constructor sets up.

#include <gpuintrin.h>

namespace {

volatile int Seed = 5;

template <typename T> struct Line {
  T Slope, Offset;
  explicit Line(T Value) : Slope(Value), Offset(Value * 2) {}
  T operator()(T X) const { return Slope * X + Offset; }
};

Line<int> Global(Seed);

} // namespace

extern "C" __gpu_kernel void evaluate(int *Out) {
  auto X = static_cast<int>(__gpu_thread_id_x());
  Out[X] = Global(X);
}
