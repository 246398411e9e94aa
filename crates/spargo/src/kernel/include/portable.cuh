// All that differs between CUDA and HIP. Kernels use these names and no vendor's intrinsic.
// The host defines WARP, the number of lanes: 32 or 64. Every lane of a warp must reach a
// collective together.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

#define DEVICE __device__ inline __attribute__((always_inline))

// The emulator brings its own meaning for these three.
#ifndef ENTRY
#define ENTRY(name, threads) extern "C" __global__ void __launch_bounds__(threads) name(const Args args)
#define SHARED(Type, name) __shared__ Type name
#define DYNAMIC_SHARED(Type, name)                                  \
    extern __shared__ __attribute__((aligned(16))) u8 name##_bytes[]; \
    Type* const name = (Type*)name##_bytes
#endif

#ifdef __HIP__

// HIP allows fewer than 2^32 threads in a dimension, so its driver folds a larger grid into rows, as
// `Grid::folded` describes. Kernels see it unfolded, and the surplus blocks end at once.
struct Unfolded { u32 x; };
DEVICE u64 unfolded_block() { return (u64)blockIdx.y * gridDim.x + blockIdx.x; }
DEVICE u32 unfolded_blocks() { return ((gridDim.x - 1) << (31 - __builtin_clz(gridDim.y))) + gridDim.y; }
#undef blockIdx
#undef gridDim
#define blockIdx (Unfolded{(u32)unfolded_block()})
#define gridDim (Unfolded{unfolded_blocks()})

#define KERNEL(name, threads)                                                            \
    DEVICE void name##_block(const Args& args);                                          \
    ENTRY(name, threads) { if (unfolded_block() < unfolded_blocks()) name##_block(args); } \
    DEVICE void name##_block(const Args& args)

#else
#define KERNEL ENTRY
#endif

// A kernel of which `blocks` should fit a multiprocessor. Left to itself, NVIDIA's assembler may
// save registers by making loads wait for each other.
#ifdef __CUDA_ARCH__
#define RESIDENT_KERNEL(name, threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks) name(const Args args)
#else
#define RESIDENT_KERNEL(name, threads, blocks) KERNEL(name, threads)
#endif

template <bool condition, class Then, class Else> struct Choose { typedef Then Type; };
template <class Then, class Else> struct Choose<false, Then, Else> { typedef Else Type; };

// One bit a lane.
typedef Choose<WARP == 64, u64, u32>::Type Mask;

#ifdef __HIP__

#ifdef __AMDGCN_WAVEFRONT_SIZE
static_assert(WARP == __AMDGCN_WAVEFRONT_SIZE, "the host and the compiler disagree on the warp width");
#endif

typedef u32 Bytes8 __attribute__((vector_size(8)));
typedef u32 Bytes16 __attribute__((vector_size(16)));

DEVICE Mask ballot(bool vote) { return (Mask)__ballot(vote); }
DEVICE u32 word_from(u32 word, int lane) { return __shfl(word, lane); }
DEVICE u32 word_from_below(u32 word, int distance) { return __shfl_up(word, distance); }
template <class Raw> DEVICE Raw raw_streamed(const Raw* from) { return __builtin_nontemporal_load(from); }
template <class Raw> DEVICE Raw raw_cached(const Raw* from) { return *from; }
template <class Raw> DEVICE void raw_store_streamed(Raw* to, Raw raw) { __builtin_nontemporal_store(raw, to); }

DEVICE void sync_warp() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// `atomic_add` of floats in global memory is a compare-and-swap loop. AMD's instruction for it is
// undefined on fine-grained memory, which a caller's array may be.
constexpr bool FLOAT_ATOMICS_ARE_NATIVE = false;

#else

typedef uint2 Bytes8;
typedef uint4 Bytes16;

DEVICE Mask ballot(bool vote) { return __ballot_sync(~0u, vote); }
DEVICE u32 word_from(u32 word, int lane) { return __shfl_sync(~0u, word, lane); }
DEVICE u32 word_from_below(u32 word, int distance) { return __shfl_up_sync(~0u, word, distance); }
template <class Raw> DEVICE Raw raw_streamed(const Raw* from) { return __ldcs(from); }
template <class Raw> DEVICE Raw raw_cached(const Raw* from) { return __ldg(from); }
template <class Raw> DEVICE void raw_store_streamed(Raw* to, Raw raw) { __stcs(to, raw); }
DEVICE void sync_warp() { __syncwarp(); }
constexpr bool FLOAT_ATOMICS_ARE_NATIVE = true;

// These take one instruction here, and are preferred to the templates of `warp.cuh`.
#if __CUDA_ARCH__ >= 800
DEVICE u32 warp_min(u32 word) { return __reduce_min_sync(~0u, word); }
DEVICE u32 warp_any(u32 bits) { return __reduce_or_sync(~0u, bits); }
#endif

#endif

DEVICE void sync_block() { __syncthreads(); }

DEVICE int lane_id() { return threadIdx.x % WARP; }
// The shuffle tells the compiler that all lanes agree, which spares registers and divergence checks.
DEVICE int warp_in_block() { return word_from(threadIdx.x / WARP, 0); }
DEVICE i64 thread_in_grid() { return (i64)blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE i64 warp_in_grid() { return (i64)blockIdx.x * (blockDim.x / WARP) + warp_in_block(); }
DEVICE i64 threads_in_grid() { return (i64)gridDim.x * blockDim.x; }

template <class Number> DEVICE Number smaller(Number a, Number b) { return b < a ? b : a; }
template <class Number> DEVICE Number larger(Number a, Number b) { return a < b ? b : a; }

DEVICE int count_bits(u32 bits) { return __popc(bits); }
DEVICE int count_bits(u64 bits) { return __popcll(bits); }
// The position of the lowest or highest set bit, or -1 if there is none.
DEVICE int lowest_bit(u32 bits) { return (int)__ffs((i32)bits) - 1; }
DEVICE int lowest_bit(u64 bits) { return (int)__ffsll((i64)bits) - 1; }
DEVICE int highest_bit(u32 bits) { return 31 - __clz((i32)bits); }
DEVICE int highest_bit(u64 bits) { return 63 - __clzll((i64)bits); }

DEVICE Mask lanes_below() { return ((Mask)1 << lane_id()) - 1; }

// The lanes that hold the same number as this one. All are less than BOUND.
template <u32 BOUND> DEVICE Mask lanes_holding(u32 number) {
#ifdef __CUDA_ARCH__
    return __match_any_sync(~0u, number);
#else
    Mask peers = ~(Mask)0;
#pragma unroll
    for (u32 bit = 1; bit < BOUND; bit *= 2) {
        const Mask set = ballot(number & bit);
        peers &= number & bit ? set : ~set;
    }
    return peers;
#endif
}

template <class To, class From> DEVICE To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
    union { From from; To to; } both = {from};
    return both.to;
}

// N values that travel together.
template <class Item, int N> struct Array {
    Item at[N];
    DEVICE Item& operator[](int i) { return at[i]; }
    DEVICE const Item& operator[](int i) const { return at[i]; }
};

// The value that `lane`, modulo WARP, holds.
template <class Item> DEVICE Item from_lane(Item item, int lane) {
    auto words = bit_cast<Array<u32, sizeof(Item) / 4>>(item);
#pragma unroll
    for (int i = 0; i < (int)sizeof(Item) / 4; i++) words[i] = word_from(words[i], lane);
    return bit_cast<Item>(words);
}

// The value held `distance` lanes below. The lowest lanes get their own.
template <class Item> DEVICE Item from_below(Item item, int distance) {
    auto words = bit_cast<Array<u32, sizeof(Item) / 4>>(item);
#pragma unroll
    for (int i = 0; i < (int)sizeof(Item) / 4; i++) words[i] = word_from_below(words[i], distance);
    return bit_cast<Item>(words);
}

template <int bytes> struct RawOf { typedef Bytes16 Type; };
template <> struct RawOf<8> { typedef Bytes8 Type; };
template <> struct RawOf<4> { typedef u32 Type; };
template <> struct RawOf<2> { typedef u16 Type; };
template <> struct RawOf<1> { typedef u8 Type; };

// Reads an item in pieces of `piece` bytes, to which its address must be aligned.
template <bool streamed, int piece, class Item> DEVICE Item load_pieces(const Item* from) {
    typedef typename RawOf<piece>::Type Raw;
    constexpr int PIECES = sizeof(Item) / sizeof(Raw);
    Array<Raw, PIECES> raw;
#pragma unroll
    for (int i = 0; i < PIECES; i++)
        raw[i] = streamed ? raw_streamed((const Raw*)from + i) : raw_cached((const Raw*)from + i);
    return bit_cast<Item>(raw);
}

// Reads data that this kernel does not write and reads once, so that it leaves the caches first.
template <class Item> DEVICE Item load_streamed(const Item* from) { return load_pieces<true, alignof(Item)>(from); }

// Reads data that this kernel does not write and may read again.
template <class Item> DEVICE Item load_cached(const Item* from) { return load_pieces<false, alignof(Item)>(from); }

// Streams N items by the widest loads. The address is a multiple of their size, or of 16.
template <int N, class Item> DEVICE Array<Item, N> load_aligned(const Item* from) {
    return load_pieces<true, sizeof(Item) * N>((const Array<Item, N>*)from);
}

// Writes data that this kernel does not read, so that it leaves the caches first.
template <class Item> DEVICE void store_streamed(Item* to, Item item) {
    typedef typename RawOf<alignof(Item)>::Type Raw;
    constexpr int PIECES = sizeof(Item) / sizeof(Raw);
    const auto raw = bit_cast<Array<Raw, PIECES>>(item);
#pragma unroll
    for (int i = 0; i < PIECES; i++) raw_store_streamed((Raw*)to + i, raw[i]);
}

// Asks the far cache for the line at `address`, which is wanted soon.
DEVICE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The bytes of such a line.
constexpr int LINE = 128;

// A word that other blocks write or read while this kernel runs.
DEVICE u32 load_live(const u32* from) { return *(const volatile u32*)from; }
DEVICE u64 load_live(const u64* from) { return *(const volatile u64*)from; }
DEVICE void store_live(u32* to, u32 word) { *(volatile u32*)to = word; }
DEVICE void store_live(u64* to, u64 word) { *(volatile u64*)to = word; }

// Waits. A thread may wait only for one that has certainly started, so work is handed out by ticket.
// Each turn of a waiting loop calls `back_off`. What a thread wrote before its `store_release` is seen
// by any whose `load_acquire` reads that word. The emulator brings its own meaning for these.
#ifdef __CUDA_ARCH__

DEVICE void back_off() {}
DEVICE void end_wait(const u32*) {}
DEVICE void store_release(u32* to, u32 word) { asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(to), "r"(word) : "memory"); }
DEVICE u32 load_acquire(const u32* from) {
    u32 word;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(word) : "l"(from) : "memory");
    return word;
}

#elif !defined(EMULATOR_HOOK)

// Early MI100s hang in a loop that never sleeps.
DEVICE void back_off() { __builtin_amdgcn_s_sleep(1); }
DEVICE void end_wait(const u32*) {}
DEVICE void store_release(u32* to, u32 word) { __hip_atomic_store(to, word, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT); }
DEVICE u32 load_acquire(const u32* from) { return __hip_atomic_load((u32*)from, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT); }

#endif

// Waits until a flag holds `word`. AMD's lanes advance together, so no lane of this warp may be the one to set it.
DEVICE void wait_for(const u32* flag, u32 word) {
    while (load_acquire(flag) != word) back_off();
    end_wait(flag);
}

// Each returns the value that was there before.
DEVICE float atomic_add(float* to, float term) { return atomicAdd(to, term); }
DEVICE double atomic_add(double* to, double term) { return atomicAdd(to, term); }
DEVICE u32 atomic_add(u32* to, u32 term) { return atomicAdd(to, term); }
DEVICE u64 atomic_add(u64* to, u64 term) { return atomicAdd(to, term); }
DEVICE u32 atomic_or(u32* to, u32 bits) { return atomicOr(to, bits); }
DEVICE u64 atomic_min(u64* to, u64 candidate) { return atomicMin(to, candidate); }
DEVICE u64 atomic_max(u64* to, u64 candidate) { return atomicMax(to, candidate); }
DEVICE u32 atomic_swap_if(u32* to, u32 expected, u32 wanted) { return atomicCAS(to, expected, wanted); }
DEVICE u64 atomic_swap_if(u64* to, u64 expected, u64 wanted) { return atomicCAS(to, expected, wanted); }
