// What libraries ask of the GPUs from sm_90 on. Here each block is a cluster of its own, and a
// kernel starts only when the one before has finished, which leaves it nothing to wait for or to
// announce.

#pragma once

__OFFLOAD_DEVICE dim3 __clusterDim() { return dim3(); }
__OFFLOAD_DEVICE unsigned __clusterDimIsSpecified() { return 0; }
__OFFLOAD_DEVICE unsigned __clusterSizeInBlocks() { return 1; }
__OFFLOAD_DEVICE dim3 __clusterRelativeBlockIdx() { return dim3(0, 0, 0); }
__OFFLOAD_DEVICE unsigned __clusterRelativeBlockRank() { return 0; }
__OFFLOAD_DEVICE dim3 __clusterGridDimInClusters() { return gridDim; }
__OFFLOAD_DEVICE dim3 __clusterIdx() { return blockIdx; }
__OFFLOAD_DEVICE unsigned __isClusterShared(const void *__p) { return __isShared(__p); }

__OFFLOAD_DEVICE void cudaGridDependencySynchronize() {}
__OFFLOAD_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}

// The property is a hint for the cache.
__OFFLOAD_DEVICE void *__nv_associate_access_property(const void *__p, unsigned long long) {
  return (void *)__p;
}
