// A matrix that owns its values, laid out so that a thread takes a row and a warp reads side by side.
//
// Rows are cut into panels of equal work, one for each block. A row is dealt into pieces of up to
// PIECE entries, and a lane sums one piece. A panel's pieces are sorted by length, longest first, and
// WARP of them make a slice. A slice stores its pieces' first entries, then their second, and so on.
// Nothing is padded: a step holds only the lanes that are still live, which are the lowest.
//
// A panel's bytes are its table of values, each slice's Head, each lane's Lane, where each row's pieces
// end (unless each has one), the codes of the values, and those of each slice's columns.

constexpr int PIECE = 31;
constexpr int MAX_PIECES = BLOCK * ITEMS, MAX_SLICES = MAX_PIECES / WARP;
// Only a longer row is cut where its panel ends.
constexpr int LONG_ROW = 64 * PIECE;
static_assert((PANEL_WORK + LONG_ROW) / ROW_WORK + 3 <= MAX_PIECES && ROW_WORK <= PIECE, "a piece is at least ROW_WORK");
static_assert(MAX_PIECES <= 2048 && PANEL_WORK + LONG_ROW < 32768, "a Lane and a Piece hold these");

// How a panel stores its values: only one; a place in its table; in single precision; or as they are.
constexpr int SAME = 0, BYTE = 1, SHORT = 2, NARROW = 3, WHOLE = 4;

struct alignas(sizeof(Value)) Whole { Value value; };
struct alignas(COMPLEX ? 8 : 4) Narrow { float parts[COMPLEX ? 2 : 1]; };

DEVICE Value value_of(Narrow narrow) { return narrowed({narrow.parts[0], narrow.parts[COMPLEX]}); }
DEVICE Narrow narrow_of(Value value) {
    Narrow narrow;
    narrow.parts[COMPLEX] = widened(value).im, narrow.parts[0] = widened(value).re;
    return narrow;
}

DEVICE u32 code_bytes(int kind) { return kind == WHOLE ? sizeof(Whole) : kind == NARROW ? sizeof(Narrow) : kind; }
DEVICE u32 padded(u32 bytes, u32 multiple) { return (bytes + multiple - 1) / multiple * multiple; }

// A column is its step's base, plus its piece's number, plus a code of `width` bytes. Along a diagonal
// that is 0 bytes. A code of 4 bytes is the column itself, and then the slice has no bases.
struct alignas(8) Head {
    u32 columns_at;
    u16 first;  // the entries of the panel's earlier slices
    u8 steps, width;

    DEVICE u32 bases_bytes() const { return width == 4 ? 0 : steps * 4; }
};

// A piece's number in its panel, times 32, plus its length.
typedef u16 Lane;

struct alignas(16) Panel {
    i64 first_entry, start;
    u32 first_row;
    u16 rows, pieces, entries, table_len;
    u16 kind;
    u16 is_unfinished;  // whether its last row goes on in the next

    DEVICE int slices() const { return (pieces + WARP - 1) / WARP; }
    DEVICE bool has_ends() const { return pieces > rows; }
    DEVICE u32 heads_at() const { return padded(table_len * sizeof(Value), 8); }
    DEVICE u32 lanes_at() const { return heads_at() + slices() * sizeof(Head); }
    DEVICE u32 ends_at() const { return lanes_at() + slices() * WARP * sizeof(Lane); }
    DEVICE u32 values_at() const { return padded(ends_at() + has_ends() * rows * sizeof(u16), 16); }
    DEVICE u32 columns_at() const { return padded(values_at() + entries * code_bytes(kind), 4); }
};
static_assert(sizeof(Panel) == PANEL_BYTES, "the host allocates these");

struct Args { FIELDS(Args) };
