// A shared object that defines a variable of plugin.c again, as an inline variable's users do.

#pragma omp begin declare target
int Gain = 1;
#pragma omp end declare target

void resetGain(void) {
#pragma omp target
  Gain = 1;
}
