// The distinct values of a run of entries. Values are equal only if their bits are.

typedef Array<u32, sizeof(Value) / 4> Bits;

DEVICE bool is_same(Value a, Value b) {
    u32 difference = 0;
#pragma unroll
    for (int i = 0; i < (int)sizeof(Value) / 4; i++) difference |= bit_cast<Bits>(a)[i] ^ bit_cast<Bits>(b)[i];
    return difference == 0;
}

// A hash set in shared memory, which a whole block fills. The order of its values depends on timing, but
// no product does.
template <u32 SLOTS> struct Table {
    // A slot has a value's place times this, plus one more than the position of an entry that holds it.
    static constexpr u32 PLACE = 1 << 20;
    static_assert(SLOTS <= 4096, "a slot has twelve bits for a place");

    u32 slots[SLOTS];
    u32 len;

    DEVICE static u32 home(Value value) {
        u32 hash = 0;
#pragma unroll
        for (int i = 0; i < (int)sizeof(Value) / 4; i++) hash = (hash ^ hash >> 15 ^ bit_cast<Bits>(value)[i]) * 2654435761u;
        return (hash >> 20) % SLOTS;
    }

    DEVICE static Value value_in(u32 slot, const Value* values) { return load_cached(values + slot % PLACE - 1); }

    // It gives up once `len` passes `most`, which leaves a slot for each thread. It ends with a barrier.
    DEVICE void collect(const Value* values, int entries, u32 most) {
        for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK) slots[slot] = 0;
        if (threadIdx.x == 0) len = 0;
        sync_block();
        for (int at = threadIdx.x; at < entries; at += BLOCK) {
            const bool is_known = at >= BLOCK && is_same(load_cached(values + at), load_cached(values + at - BLOCK));
            if (!is_known && add(values, at) > most) break;
        }
        sync_block();
    }

    // Gives the new length, or 0 if the value was there.
    DEVICE u32 add(const Value* values, u32 at) {
        const Value value = load_cached(values + at);
        for (u32 slot = home(value);; slot = (slot + 1) % SLOTS) {
            const u32 other = atomic_swap_if(slots + slot, 0, at + 1);
            if (other != 0 && is_same(value_in(other, values), value)) return 0;
            if (other != 0) continue;
            const u32 place = atomic_add(&len, 1);
            return atomic_or(slots + slot, place * PLACE), place + 1;
        }
    }

    DEVICE u32 place_of(const Value* values, int at) const {
        const Value value = load_cached(values + at);
        u32 slot = home(value);
        while (!is_same(value_in(slots[slot], values), value)) slot = (slot + 1) % SLOTS;
        return slots[slot] / PLACE;
    }

    DEVICE void write(const Value* values, Value* to) const {
        for (int slot = threadIdx.x; slot < SLOTS; slot += BLOCK)
            if (slots[slot]) to[slots[slot] / PLACE] = value_in(slots[slot], values);
    }
};
