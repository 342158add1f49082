__global__ void store(char *base, long offset) { base[offset] = 1; }
