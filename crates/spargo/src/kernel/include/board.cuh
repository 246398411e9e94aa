// Items that blocks publish, and wait for, within one launch. The twin of `Board` in board.rs.
//
// An item is its own flag: each of its words starts as all ones, which no published word is. So a
// wait needs no fence, and ends with the load that brings the item.
template <class Item> struct Board {
    // The counter of tickets, a word of padding, and the items.
    u64* memory;

    typedef typename Choose<sizeof(Item) == 4, u32, u64>::Type Word;
    static constexpr int WORDS = sizeof(Item) / sizeof(Word);
    static constexpr Word BLANK = ~(Word)0;

    DEVICE Word* words(i64 at) const { return (Word*)(memory + 2) + at * WORDS; }

    // A NaN that looks blank becomes another NaN.
    DEVICE void publish(i64 at, Item item) const {
        const auto bits = bit_cast<Array<Word, WORDS>>(item);
#pragma unroll
        for (int i = 0; i < WORDS; i++) store_live(words(at) + i, bits[i] == BLANK ? BLANK - 1 : bits[i]);
    }

    // Items on their way. A negative place gives zero.
    template <int N> struct Awaited {
        Array<Array<Word, WORDS>, N> bits;

        template <class Place> DEVICE Awaited(const Array<Place, N>& places) {
#pragma unroll
            for (int n = 0; n < N; n++)
#pragma unroll
                for (int i = 0; i < WORDS; i++) bits[n][i] = places[n] < 0 ? 0 : BLANK;
        }

        // Loads those that are missing side by side, and says whether all are there now.
        template <class Place> DEVICE bool look(const Board& board, const Array<Place, N>& places) {
            bool is_whole = true;
#pragma unroll
            for (int n = 0; n < N; n++)
#pragma unroll
                for (int i = 0; i < WORDS; i++)
                    if (bits[n][i] == BLANK) bits[n][i] = load_live(board.words(places[n]) + i);
#pragma unroll
            for (int n = 0; n < N; n++)
#pragma unroll
                for (int i = 0; i < WORDS; i++) is_whole &= bits[n][i] != BLANK;
            return is_whole;
        }
    };

    // Loads N items, and says whether all are there.
    template <int N> DEVICE bool peek(const Array<i64, N>& places, Array<Item, N>& items) const {
        Awaited<N> awaited(places);
        const bool is_whole = awaited.look(*this, places);
        items = bit_cast<Array<Item, N>>(awaited.bits);
        return is_whole;
    }

    // Each lane of a warp waits for N items, which none of them may be the one to publish. They leave
    // together: lanes that left one by one would each run what follows alone.
    template <class Place, int N> DEVICE Array<Item, N> wait(const Array<Place, N>& places) const {
        Awaited<N> awaited(places);
        while (ballot(!awaited.look(*this, places))) back_off();
#pragma unroll
        for (int n = 0; n < N; n++)
            if (places[n] >= 0) end_wait((const u32*)words(places[n]));
        return bit_cast<Array<Item, N>>(awaited.bits);
    }

    // Hands out `count` tickets in order, each to a whole block. The work of a ticket may wait for that
    // of any earlier one, whose block is certainly running, however few the card has room for.
    template <class Visit> DEVICE void by_ticket(i64 count, Visit visit) const {
        typedef Array<i64, 2> Tickets;
        SHARED(Tickets, tickets);
        for (int turn = 0;; turn ^= 1) {
            if (threadIdx.x == 0) tickets[turn] = atomic_add(memory, 1) + 1;
            sync_block();
            if (tickets[turn] >= count) return;
            visit(tickets[turn]);
        }
    }
};
