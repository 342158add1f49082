#include <omp.h>

int main(void) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 1; I <= 100; ++I)
    Sum += omp_is_initial_device() ? 0 : I;
  return Sum != 5050;
}
