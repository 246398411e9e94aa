/* NVIDIA's driver with one card. CAPABILITY is the card's, VERSION the driver's, and INIT the status
 * of cuInit. Each stream, module and kernel has the id of the context in which it was made. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef CAPABILITY
#define CAPABILITY 90
#endif
#ifndef VERSION
#define VERSION 13000
#endif
#ifndef INIT
#define INIT 0
#endif

enum { CONTEXT_IS_DESTROYED = 709, POOLED = 1 << 20, PLAIN = 2 << 20 };
typedef uintptr_t Handle;

static Handle context, contexts, current;
static long pools, pooled, plain, launches;

static int live(Handle handle) { return context && (!handle || handle == context) ? 0 : (abort(), 1); }

/* For the tests. A reset spares what came from a pool. */
long reset(void) { return context = plain = 0; }
long count_pools(void) { return pools; }
long count_pooled(void) { return pooled; }
long count_plain(void) { return plain; }
long count_launches(void) { return launches; }

int cuInit(unsigned flags) { return INIT; }
int cuDriverGetVersion(int* version) { return *version = VERSION, 0; }
int cuGetErrorString(int status, const char** words) { return *words = "the stand-in refused", 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal; }
int cuDeviceGetName(char* name, int size, int device) { return strcpy(name, "Stand-in"), 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = 1 << 30, 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
    return *value = which == 75 ? CAPABILITY / 10 : which == 76 ? CAPABILITY % 10 : 32, 0;
}

int cuDevicePrimaryCtxRetain(Handle* handle, int device) {
    if (!context) context = ++contexts;
    return *handle = 1, 0;
}
int cuCtxGetId(Handle handle, unsigned long long* id) { return (*id = context) ? 0 : CONTEXT_IS_DESTROYED; }
int cuCtxGetCurrent(Handle* handle) { return *handle = current, 0; }
int cuCtxGetDevice(int* device) { return *device = 0, context ? 0 : CONTEXT_IS_DESTROYED; }
int cuCtxSetCurrent(Handle handle) { return current = handle, 0; }
int cuStreamCreate(Handle* stream, unsigned flags) { return live(*stream = context); }
int cuStreamIsCapturing(Handle stream, int* status) { return *status = 0, live(stream); }
int cuStreamSynchronize(Handle stream) { return live(stream); }

int cuThreadExchangeStreamCaptureMode(int* mode) { return 0; }
int cuMemPoolCreate(Handle* pool, void* properties) { return *pool = ++pools, 0; }
int cuMemPoolSetAttribute(void) { return 0; }
int cuMemAllocFromPoolAsync(Handle* address, size_t bytes, Handle pool, Handle stream) {
    return *address = POOLED, pooled++, live(stream);
}
int cuMemFreeAsync(Handle address, Handle stream) { return pooled -= address == POOLED, live(stream); }
int cuMemAlloc_v2(Handle* address, size_t bytes) { return *address = PLAIN, plain++, live(0); }
int cuMemFree_v2(Handle address) { return plain -= address == PLAIN, live(0); }
int cuMemsetD8Async(Handle to, int byte, size_t bytes, Handle stream) { return live(stream); }

int cuModuleLoadData(Handle* module, const void* image) { return live(*module = context); }
int cuModuleGetFunction(Handle* function, Handle module, const char* name) { return live(*function = module); }
int cuFuncGetAttribute(int* value, int which, Handle function) { return *value = 0, live(function); }
int cuFuncSetAttribute(Handle function, int which, int value) { return live(function); }
int cuLaunchKernel(Handle function, unsigned x, unsigned y, unsigned z, unsigned tx, unsigned ty, unsigned tz,
                   unsigned shared, Handle stream) {
    return launches++, live(function) + live(stream);
}
