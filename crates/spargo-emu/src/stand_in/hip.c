/* AMD's runtime of version MAJOR, with one card of 1 GiB. POOLS says whether it admits to supporting
 * pools; their functions work either way. Each stream, pool and kernel has the number of the card's life
 * in which it was made. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef POOLS
#define POOLS 1
#endif

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONFIGURATION = 9, NOT_READY = 600, MEMORY = 1 << 30 };
typedef uintptr_t Handle;

static Handle life = 1;
static int last_error, is_busy;
static uint64_t threshold;
/* An address is a place in this table, the lowest that is free. */
static size_t sizes[64];
static long pooled, plain, in_use, spare, launches, blocks;

static int live(Handle handle) { return !handle || handle == life ? 0 : (abort(), 1); }

/* ROCm 7 keeps a failure until it is fetched. */
static int fail(int status) { return last_error = status; }

/* For the tests. */
long reset(void) { return memset(sizes, 0, sizeof sizes), life++, pooled = plain = in_use = spare = 0; }
long fail_in_the_application(void) { return fail(INVALID_VALUE); }
long count_pooled(void) { return pooled; }
long count_plain(void) { return plain; }
long count_spare(void) { return spare; }
long count_launches(void) { return launches; }
long count_blocks(void) { return blocks; }
long peek(void) { return last_error; }

int hipPeekAtLastError(void) { return last_error; }
int hipGetLastError(void) {
    const int status = last_error;
    return last_error = 0, status;
}
const char* hipGetErrorString(int status) { return "the stand-in refused"; }
int hipRuntimeGetVersion(int* version) { return *version = MAJOR * 10000000, 0; }
int hipGetDeviceCount(int* count) { return *count = 1, 0; }
int hipGetDevice(int* device) { return *device = 0; }
int hipDeviceGetAttribute(int* value, int which, int device) { return *value = POOLS, 0; }
int hipGetDevicePropertiesR0000(char* properties, int device) {
    *(size_t*)(properties + 256) = MEMORY;
    return strcpy(properties + 396, "gfx90a"), 0;
}

int hipDeviceSynchronize(void) { return is_busy = 0; }
int hipStreamCreateWithFlags(Handle* stream, unsigned flags) { return *stream = life, 0; }
int hipStreamIsCapturing(Handle stream, int* status) { return *status = 0, live(stream); }
int hipStreamSynchronize(Handle stream) { return live(stream); }
int hipEventCreateWithFlags(Handle* event, unsigned flags) { return *event = life, 0; }
int hipEventRecord(Handle event, Handle stream) { return live(event) + live(stream); }
int hipEventQuery(Handle event) { return MAJOR < 7 ? fail(NOT_READY) : NOT_READY; }
int hipEventDestroy(Handle event) { return live(event); }

static Handle take(size_t bytes) {
    if (in_use + spare + bytes > MEMORY) return 0;
    Handle address = 1;
    while (sizes[address]) address++;
    return in_use += sizes[address] = bytes, address;
}
static size_t give(Handle address) {
    const size_t bytes = sizes[address];
    if (!bytes) abort();
    return sizes[address] = 0, in_use -= bytes, bytes;
}

int hipMalloc(Handle* address, size_t bytes) { return (*address = take(bytes)) ? plain++, 0 : fail(OUT_OF_MEMORY); }
int hipFree(Handle address) { return give(address), plain--, 0; }
int hipMemGetAddressRange(Handle* start, size_t* bytes, Handle address) {
    return *start = address, (*bytes = sizes[address]) ? 0 : fail(INVALID_VALUE);
}

/* A pool that gives memory back while work may be queued zeroes buffers. */
int hipMemPoolCreate(Handle* pool, void* properties) { return threshold = 0, *pool = life, 0; }
int hipMemPoolSetAttribute(Handle pool, int which, uint64_t* value) { return threshold = *value, live(pool); }
int hipMemPoolTrimTo(Handle pool, size_t bytes) { return is_busy ? abort(), 1 : (spare = 0, live(pool)); }
/* With no room it succeeds, and gives no address. */
int hipMallocFromPoolAsync(Handle* address, size_t bytes, Handle pool, Handle stream) {
    if (threshold != UINT64_MAX) abort();
    return pooled += (*address = take(bytes)) != 0, live(pool) + live(stream);
}
int hipFreeAsync(Handle address, Handle stream) { return spare += give(address), pooled--, is_busy = 1, live(stream); }

int hipModuleLoadData(Handle* module, const void* image) { return *module = life, 0; }
int hipModuleGetFunction(Handle* function, Handle module, const char* name) { return live(*function = module); }
int hipModuleLaunchKernel(Handle function, unsigned x, unsigned y, unsigned z, unsigned tx, unsigned ty, unsigned tz,
                          unsigned shared, Handle stream) {
    if ((uint64_t)x * tx > UINT32_MAX || y > UINT16_MAX) return fail(INVALID_CONFIGURATION);
    return launches++, blocks = (long)x * y, live(function) + live(stream);
}

#define UNUSED(name) int hip##name(void) { abort(); }
UNUSED(SetDevice) UNUSED(StreamWaitEvent) UNUSED(MemcpyAsync) UNUSED(MemsetAsync)
UNUSED(EventCreate) UNUSED(EventSynchronize) UNUSED(EventElapsedTime)
