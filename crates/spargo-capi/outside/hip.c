/* As much of HIP as AMD's tests call, over the host's memory. Work is done when it is queued, so a
 * captured graph has run once by the time that it is launched. */

#include <stdlib.h>
#include <string.h>

/* A card hands out parts of large pages. Some of hipSPARSE's cases of empty matrices count on that: they
 * give too few offsets, which AMD's library overruns too. */
enum { OUT_OF_MEMORY = 2, ALIGNMENT = 256, SLACK = 100000 };
static const size_t MEMORY = (size_t)8 << 30;

int hipMalloc(void** array, size_t bytes) {
    *array = NULL;
    return bytes > 0 && posix_memalign(array, ALIGNMENT, bytes + SLACK) ? OUT_OF_MEMORY : 0;
}
int hipMallocManaged(void** array, size_t bytes) { return hipMalloc(array, bytes); }
int hipHostMalloc(void** array, size_t bytes) { return hipMalloc(array, bytes); }
int hipFree(void* array) { return free(array), 0; }
int hipHostFree(void* array) { return hipFree(array); }
int hipMemcpy(void* to, const void* from, size_t bytes) { return memmove(to, from, bytes), 0; }
int hipMemcpyAsync(void* to, const void* from, size_t bytes) { return hipMemcpy(to, from, bytes); }
int hipMemset(void* to, int byte, size_t bytes) { return memset(to, byte, bytes), 0; }

int hipGetDevice(int* device) { return *device = 0; }
int hipGetDeviceCount(int* count) { return *count = 1, 0; }
int hipDeviceGetAttribute(int* value) { return *value = 1, 0; }
int hipDeviceGetLimit(size_t* limit) { return *limit = MEMORY, 0; }
int hipMemGetInfo(size_t* unused, size_t* total) { return *unused = *total = MEMORY, 0; }
/* The tests use the name, which comes first, and the width of a wavefront, which is at `offset`. */
static int describe(char* properties, size_t offset) {
    strcpy(memset(properties, 0, 768), "CPU");
    return memcpy(properties + offset, &(int){64}, sizeof(int)), 0;
}
int hipGetDeviceProperties(char* properties) { return describe(properties, 276); }
int hipGetDevicePropertiesR0600(char* properties) { return describe(properties, 308); }
const char* hipGetErrorString(void) { return "an error of the stand-in for HIP"; }
int hipStreamCreate(void** stream) { return *stream = NULL, 0; }

#define SUCCEEDS(name) \
    int name(void) { return 0; }
SUCCEEDS(hipSetDevice)
SUCCEEDS(hipDeviceReset)
SUCCEEDS(hipDeviceSynchronize)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipStreamBeginCapture)
SUCCEEDS(hipStreamEndCapture)
SUCCEEDS(hipGraphInstantiate)
SUCCEEDS(hipGraphLaunch)
SUCCEEDS(hipGraphExecDestroy)
SUCCEEDS(hipGraphDestroy)
