#include <gpuintrin.h>

// One step of heat diffusion, with a row of groups for each row of the plate. The first and last
// columns are fixed, and `From` has a row above and a row below those that are written.
__gpu_kernel void diffuse(const float *From, float *To, int Width) {
  int X = (int)(__gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x());
  int At = (int)__gpu_block_id_y() * Width + X;
  if (X > 0 && X < Width - 1)
    To[At] = (From[At - 1] + From[At + 1] + From[At - Width] + From[At + Width]) / 4;
}
