// The forms in which a value is moved or kept.

// A value whose parts travel together, if `wide`.
template <bool wide> struct alignas(wide ? sizeof(Value) : alignof(Value)) Whole {
    Value value;

    DEVICE static Value load(const Value* from) { return load_cached((const Whole*)from).value; }
    DEVICE static void store(Value* to, Value value) { *(Whole*)to = {value}; }
};

// A value in single precision.
struct alignas(COMPLEX ? 8 : 4) Narrow {
    typedef Array<Real, 1 + COMPLEX> Parts;
    float parts[1 + COMPLEX];

    DEVICE static Narrow of(Value value) {
        Narrow narrow;
        narrow.parts[0] = bit_cast<Parts>(value)[0], narrow.parts[COMPLEX] = bit_cast<Parts>(value)[COMPLEX];
        return narrow;
    }

    DEVICE Value value() const {
        Parts wide;
        wide[0] = parts[0], wide[COMPLEX] = parts[COMPLEX];
        return bit_cast<Value>(wide);
    }
};
