/* The few functions of CUDA's runtime that the emulator has. */

#include <stddef.h>

typedef struct EmulatedStream* cudaStream_t;
enum { cudaStreamNonBlocking = 1, cudaMemcpyDefault = 4 };

int cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
int cudaStreamDestroy(cudaStream_t stream);
int cudaStreamSynchronize(cudaStream_t stream);
int cudaMalloc(void** array, size_t bytes);
int cudaFree(void* array);
int cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream);
int cudaMemcpyAsync(void* to, const void* from, size_t bytes, int kind, cudaStream_t stream);
