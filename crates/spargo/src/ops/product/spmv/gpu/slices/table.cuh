// The distinct values of a panel. Values are equal only if their bits are.

typedef Array<u32, sizeof(Value) / 4> Bits;

DEVICE bool is_same(Value a, Value b) {
    u32 difference = 0;
#pragma unroll
    for (int i = 0; i < (int)sizeof(Value) / 4; i++) difference |= bit_cast<Bits>(a)[i] ^ bit_cast<Bits>(b)[i];
    return difference == 0;
}

// A hash set in shared memory. A slot has a value's code times 65536, plus one more than the position of an entry that holds it.
struct Table {
    static constexpr u32 SLOTS = 8192, MAX_LEN = SLOTS / 2;
    u32 slots[SLOTS];
    u32 len, inexact;

    DEVICE static u32 home(Value value) {
        u32 hash = 0;
#pragma unroll
        for (int i = 0; i < (int)sizeof(Value) / 4; i++) hash = (hash ^ hash >> 15 ^ bit_cast<Bits>(value)[i]) * 2654435761u;
        return hash >> 19;
    }

    DEVICE static Value value_in(u32 slot, const Value* values) { return load_cached(values + slot % 65536 - 1); }

    // By the whole block. It gives up once `len` passes `most`, and ends with a barrier.
    DEVICE void collect(const Value* values, int entries, u32 most) {
        for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK) slots[slot] = 0;
        if (threadIdx.x == 0) len = inexact = 0;
        sync_block();
        for (int at = threadIdx.x; at < entries && add(values, at) <= most; at += BLOCK) {}
        int at = threadIdx.x;
        while (at < entries && is_same(load_cached(values + at), value_of(narrow_of(load_cached(values + at))))) at += BLOCK;
        if (at < entries) atomic_or(&inexact, 1);
        sync_block();
    }

    // Gives the new length, or 0 if the value was there.
    DEVICE u32 add(const Value* values, u32 at) {
        const Value value = load_cached(values + at);
        for (u32 slot = home(value);; slot = (slot + 1) % SLOTS) {
            const u32 other = atomic_swap_if(slots + slot, 0, at + 1);
            if (other != 0 && is_same(value_in(other, values), value)) return 0;
            if (other != 0) continue;
            const u32 code = atomic_add(&len, 1);
            return atomic_or(slots + slot, code << 16), code + 1;
        }
    }

    DEVICE u32 code_of(Value value, const Value* values) const {
        u32 slot = home(value);
        while (!is_same(value_in(slots[slot], values), value)) slot = (slot + 1) % SLOTS;
        return slots[slot] >> 16;
    }

    // The kind of code that takes the fewest bytes.
    DEVICE int best_kind(u32 entries, u32 most) const {
        const int plain = sizeof(Real) == 8 && !inexact ? NARROW : WHOLE, coded = len == 1 ? SAME : len <= 256 ? BYTE : SHORT;
        return len <= most && len * sizeof(Value) + entries * code_bytes(coded) < entries * code_bytes(plain) ? coded : plain;
    }

    // By the whole block.
    DEVICE void write(const Value* values, Whole* to) const {
        for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK)
            if (slots[slot]) to[slots[slot] >> 16] = {value_in(slots[slot], values)};
    }
};
