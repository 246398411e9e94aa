// The items of dense operands, which are Values, or of half precision and summed as floats. The host
// defines STORAGE, and the ALIGNMENT of every row.

constexpr bool IS_F16 = STORAGE == 1, IS_HALF = STORAGE > 0;
constexpr int ITEM_BYTES = IS_HALF ? 2 : sizeof(Value);
// The items that a lane loads at once.
constexpr int PACK = ALIGNMENT > ITEM_BYTES ? ALIGNMENT / ITEM_BYTES : 1;

// The run-time compilers have no common header for half precision.
#ifdef __CUDA_ARCH__
DEVICE float from_f16(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
DEVICE u16 to_f16(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#elif defined(__FLT16_MAX__)
DEVICE float from_f16(u16 bits) { return bit_cast<_Float16>(bits); }
DEVICE u16 to_f16(float value) { return bit_cast<u16>((_Float16)value); }
#else
// An emulator built by g++ 11 or older can run all but f16.
float from_f16(u16);
u16 to_f16(float);
static_assert(!IS_F16, "this compiler has no _Float16");
#endif

// The nearest bf16, or of two the even one.
DEVICE u16 to_bf16(float value) {
    const u32 bits = bit_cast<u32>(value);
    return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Halves stay in pairs until they are used, which takes half of the registers.
DEVICE Value item_of(Value word, int) { return word; }
DEVICE float item_of(u32 word, int upper) { return IS_F16 ? from_f16(word >> 16 * upper) : bit_cast<float>(upper ? word & 0xffff0000 : word << 16); }
DEVICE float item_of(u16 word, int) { return item_of((u32)word, 0); }
DEVICE void put_item(Value& word, int, Value value) { word = value; }
DEVICE void put_item(u16& word, int, float value) { word = IS_F16 ? to_f16(value) : to_bf16(value); }
DEVICE void put_item(u32& word, int upper, float value) {
    const u32 bits = IS_F16 ? to_f16(value) : to_bf16(value);
    word = upper ? word | bits << 16 : bits;
}

// N items as they lie in memory. They are put in ascending order.
template <int N, int BOUNDARY> struct alignas(BOUNDARY) Items {
    static constexpr int PER_WORD = IS_HALF && N > 1 ? 2 : 1;
    typename Choose<IS_HALF, typename Choose<PER_WORD == 2, u32, u16>::Type, Value>::Type words[N / PER_WORD];

    DEVICE Value operator[](int k) const { return item_of(words[k / PER_WORD], k % PER_WORD); }
    DEVICE void put(int k, Value value) { put_item(words[k / PER_WORD], k % PER_WORD, value); }
};

typedef Items<PACK, ALIGNMENT> Pack;
typedef Items<1, IS_HALF ? 2 : sizeof(Real)> Single;

// A Value for each item of a pack.
struct alignas(ALIGNMENT > sizeof(Real) ? ALIGNMENT : sizeof(Real)) Terms {
    Value at[PACK];
};

DEVICE Single single(Value value) {
    Single item;
    item.put(0, value);
    return item;
}

// What a value becomes when it is stored.
DEVICE Value rounded(Value value) { return single(value)[0]; }

// sum + a·b
DEVICE Value add_dot(Value sum, const Pack& a, const Pack& b) {
#pragma unroll
    for (int k = 0; k < PACK; k++) sum = sum + a[k] * b[k];
    return sum;
}
