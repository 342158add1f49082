// A kernel of both backends' tests.

// Ends only if all its groups run at once. If `Stray` is set, the first group writes to it instead.
__gpu_kernel void meet(uint32_t *Arrived, uint32_t *Stray) {
  if (Stray && __gpu_block_id_x() == 0)
    *Stray = 1;
  __atomic_fetch_add(Arrived, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(Arrived, __ATOMIC_SEQ_CST) < __gpu_num_blocks_x())
    __gpu_thread_suspend();
}
