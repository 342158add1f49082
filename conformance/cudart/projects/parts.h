// What the files of this program share.

#pragma once

extern __constant__ int Factor;
extern __managed__ int Calls;
__device__ int scale(int Value);

// Each launches its own file's `mark`.
void markFirst(int *Out);
void markSecond(int *Out);

int fromPlugin();
extern "C" int deviceCount();
