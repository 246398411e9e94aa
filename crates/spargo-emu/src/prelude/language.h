// What CUDA and HIP have in common.

#define __device__
#define __host__

#define ENTRY(name, threads)                                                                      \
    static void name(const Args args);                                                            \
    EMULATOR_EXPORT const emulator::Kernel emulated_##name = {emulator::enter<Args, name>, threads, sizeof(Args)}; \
    static void name(const Args args)

// These two belong inside a function.
#define SHARED(Type, name)  \
    static char name##_key; \
    Type& name = *(Type*)emulator::declare(&name##_key, sizeof(Type))
#define DYNAMIC_SHARED(Type, name) Type* const name = (Type*)emulator::declare(0, 0)

namespace emulator {

struct Dimensions { unsigned x, y; };

template <class Item> EMULATOR_INLINE Item shuffle(Item item, unsigned source) {
    static_assert(sizeof(Item) == 4 || sizeof(Item) == 8, "a shuffle moves 4 or 8 bytes");
    union { Word word; Item item; } both = {0};
    both.item = item;
    both.word = collective(Shuffle, both.word, source);
    return both.item;
}

// A lane that asks for one outside the warp gets its own value.
template <unsigned width, class Item> EMULATOR_INLINE Item shuffle_by(Item item, int distance) {
    unsigned lane = ask<&Thread::index>() % width, source = lane + distance;
    return shuffle(item, source < width ? source : lane);
}

}

#define threadIdx (emulator::Dimensions{emulator::ask<&emulator::Thread::index>()})
#define blockIdx (emulator::Dimensions{emulator::ask<&emulator::Thread::block_x>(), emulator::ask<&emulator::Thread::block_y>()})
#define blockDim (emulator::Dimensions{emulator::ask<&emulator::Thread::threads>()})
#define gridDim (emulator::Dimensions{emulator::ask<&emulator::Thread::blocks_x>(), emulator::ask<&emulator::Thread::blocks_y>()})

struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };

EMULATOR_INLINE void __syncthreads() { emulator::collective(emulator::SyncBlock); }

// Threads take turns, so every access is ordered.
EMULATOR_INLINE void back_off() { emulator::collective(emulator::BackOff); }
EMULATOR_INLINE void end_wait(const unsigned* flag) { emulator::end_wait(flag); }
EMULATOR_INLINE void store_release(unsigned* to, unsigned word) { *(volatile unsigned*)to = word; }
EMULATOR_INLINE unsigned load_acquire(const unsigned* from) { return *(const volatile unsigned*)from; }

template <class Item> EMULATOR_INLINE Item __ldg(const Item* from) { return *from; }

EMULATOR_INLINE int __popc(unsigned bits) { return __builtin_popcount(bits); }
EMULATOR_INLINE int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
EMULATOR_INLINE int __ffs(int bits) { return __builtin_ffs(bits); }
EMULATOR_INLINE int __ffsll(long long bits) { return __builtin_ffsll(bits); }
EMULATOR_INLINE int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
EMULATOR_INLINE int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }

#define EMULATOR_MATH(Real, suffix, builtin)                                                            \
    EMULATOR_INLINE Real fma##suffix(Real a, Real b, Real c) { return __builtin_fma##builtin(a, b, c); } \
    EMULATOR_INLINE Real hypot##suffix(Real a, Real b) { return __builtin_hypot##builtin(a, b); }       \
    EMULATOR_INLINE Real sqrt##suffix(Real a) { return __builtin_sqrt##builtin(a); }                    \
    EMULATOR_INLINE Real fabs##suffix(Real a) { return __builtin_fabs##builtin(a); }

EMULATOR_MATH(double, , ) EMULATOR_MATH(float, , f) EMULATOR_MATH(float, f, f)

#define EMULATOR_UNARY(name) EMULATOR_INLINE double name(double a) { return __builtin_##name(a); }
#define EMULATOR_BINARY(name) EMULATOR_INLINE double name(double a, double b) { return __builtin_##name(a, b); }

EMULATOR_UNARY(rint) EMULATOR_UNARY(floor) EMULATOR_UNARY(ceil) EMULATOR_UNARY(trunc)
EMULATOR_UNARY(exp) EMULATOR_UNARY(expm1) EMULATOR_UNARY(log) EMULATOR_UNARY(log1p)
EMULATOR_UNARY(sin) EMULATOR_UNARY(cos) EMULATOR_UNARY(tan) EMULATOR_UNARY(asin) EMULATOR_UNARY(atan)
EMULATOR_UNARY(sinh) EMULATOR_UNARY(tanh) EMULATOR_UNARY(asinh) EMULATOR_UNARY(atanh)
EMULATOR_BINARY(atan2) EMULATOR_BINARY(copysign) EMULATOR_BINARY(pow)

#define EMULATOR_ATOMIC(name, Item, result, ...)                                              \
    EMULATOR_INLINE Item name(Item* to, ##__VA_ARGS__, Item given) {                          \
        return emulator::atomic(to, [=](Item old) __attribute__((always_inline)) { return result; }); \
    }
#define EMULATOR_INTEGER_ATOMICS(Item)                          \
    EMULATOR_ATOMIC(atomicAdd, Item, old + given)               \
    EMULATOR_ATOMIC(atomicOr, Item, old | given)                \
    EMULATOR_ATOMIC(atomicMin, Item, given < old ? given : old) \
    EMULATOR_ATOMIC(atomicMax, Item, old < given ? given : old) \
    EMULATOR_ATOMIC(atomicCAS, Item, old == expected ? given : old, Item expected)

EMULATOR_ATOMIC(atomicAdd, float, old + given)
EMULATOR_ATOMIC(atomicAdd, double, old + given)
EMULATOR_INTEGER_ATOMICS(int) EMULATOR_INTEGER_ATOMICS(unsigned) EMULATOR_INTEGER_ATOMICS(unsigned long long)
