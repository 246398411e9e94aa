// The calls from a kernel to the emulator. hooks.rs is the other side.

// A hook is never inlined, so its return address names the place in the kernel, and what it does
// itself is not checked.
#define EMULATOR_HOOK __attribute__((noipa, no_sanitize("thread", "undefined")))
#define EMULATOR_INLINE inline __attribute__((always_inline))
#define EMULATOR_SITE __builtin_return_address(0)
#define EMULATOR_EXPORT extern "C" __attribute__((visibility("default")))

typedef __SIZE_TYPE__ size_t;

namespace emulator {

typedef unsigned long long Word;
enum Touch { Read, Write, Atomic, VolatileRead, VolatileWrite };
enum Collective { Shuffle, Ballot, SyncWarp, SyncBlock, BackOff };

struct Thread {
    unsigned index, block_x, block_y, threads, blocks_x, blocks_y;
    void (*access)(const Thread*, const void* address, size_t bytes, Touch, void* site);
    Word (*collective)(const Thread*, Collective, Word value, unsigned source, void* site);
    void* (*declare)(const Thread*, const void* key, size_t bytes, void* site);
    void (*end_wait)(const Thread*, const void* flag, void* site);
    void (*trap)(const Thread*, const char* what, const void* address, void* site);
};

struct Kernel {
    void (*entry)(const Thread*, const void* args);
    unsigned max_threads, args_bytes;
};

// The running thread. Each sets this when it starts and whenever it is resumed.
static const Thread* self;

template <class Args, void kernel(Args)> EMULATOR_HOOK static void enter(const Thread* thread, const void* bytes) {
    struct __attribute__((packed)) Unaligned { Args args; };
    self = thread;
    kernel(((const Unaligned*)bytes)->args);
}

EMULATOR_HOOK static Word collective(Collective which, Word value = 0, unsigned source = 0) {
    const Thread* thread = self;
    Word result = thread->collective(thread, which, value, source, EMULATOR_SITE);
    self = thread;
    return result;
}

// To one thread this never changes, which `const` lets the compiler use.
template <unsigned Thread::*field> EMULATOR_HOOK __attribute__((const)) static unsigned ask() { return self->*field; }

EMULATOR_HOOK static void* declare(const void* key, size_t bytes) { return self->declare(self, key, bytes, EMULATOR_SITE); }
EMULATOR_HOOK static void end_wait(const void* flag) { self->end_wait(self, flag, EMULATOR_SITE); }
EMULATOR_HOOK static void trap(const char* what) { self->trap(self, what, 0, EMULATOR_SITE); }

// Fibers take turns, so any update is atomic.
template <class Item, class Update> EMULATOR_HOOK static Item atomic(Item* to, Update update) {
    if ((size_t)to % sizeof(Item)) self->trap(self, "misaligned access", to, EMULATOR_SITE);
    self->access(self, to, sizeof(Item), Atomic, EMULATOR_SITE);
    Item old = *to;
    *to = update(old);
    return old;
}

}

// The linker's names for the two ends of this object.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];
EMULATOR_EXPORT const char* const emulator_image[2] = {__ehdr_start, _end};

// What -fsanitize=thread calls before each access to memory.
#define EMULATOR_ACCESS(name, bytes, kind, ...)                                                   \
    extern "C" EMULATOR_HOOK void __tsan_##name(void* address, ##__VA_ARGS__) {                   \
        const emulator::Thread* thread = emulator::self;                                          \
        thread->access(thread, address, bytes, emulator::kind, EMULATOR_SITE);                    \
        emulator::self = thread;                                                                  \
    }
#define EMULATOR_ACCESSES(bytes)                               \
    EMULATOR_ACCESS(read##bytes, bytes, Read)                  \
    EMULATOR_ACCESS(write##bytes, bytes, Write)                \
    EMULATOR_ACCESS(volatile_read##bytes, bytes, VolatileRead) \
    EMULATOR_ACCESS(volatile_write##bytes, bytes, VolatileWrite)

EMULATOR_ACCESSES(1) EMULATOR_ACCESSES(2) EMULATOR_ACCESSES(4) EMULATOR_ACCESSES(8) EMULATOR_ACCESSES(16)
EMULATOR_ACCESS(read_range, bytes, Read, long bytes)
EMULATOR_ACCESS(write_range, bytes, Write, long bytes)
extern "C" EMULATOR_HOOK void __tsan_init() {}

// What the other sanitizers call when their check fails.
#define EMULATOR_CHECK(name, what, address, ...)                                     \
    extern "C" EMULATOR_HOOK void __ubsan_handle_##name##_abort(void*, __VA_ARGS__) { \
        emulator::self->trap(emulator::self, what, address, EMULATOR_SITE);          \
        __builtin_unreachable();                                                     \
    }

EMULATOR_CHECK(type_mismatch_v1, "misaligned access", address, void* address)
EMULATOR_CHECK(out_of_bounds, "index outside its array", 0, void*)
EMULATOR_CHECK(shift_out_of_bounds, "shift out of range", 0, void*, void*)
EMULATOR_CHECK(divrem_overflow, "division by zero", 0, void*, void*)
