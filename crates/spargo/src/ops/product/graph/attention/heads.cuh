// A lane's share of a head, and the two kinds of score. The host defines DOT.

#define EACH_HELD(h, k) _Pragma("unroll") for (int h = 0; h < HELD; h++) _Pragma("unroll") for (int k = 0; k < PACK; k++)

// The lanes of a head take its packs in turn. Those past its end are zeros.
struct Share {
    Pack held[HELD];

    DEVICE static Share load(const Pack* array, i64 packs, const Place& place, i64 node) {
        Share share = {};
#pragma unroll
        for (int h = 0; h < HELD; h++)
            if (h * WARP + place.part < packs) share.held[h] = load_cached(array + place.in(node) * packs + h * WARP + place.part);
        return share;
    }

    // The whole warp calls this.
    DEVICE Real dot(const Share& other, const Place& place) const {
        Real sum = 0;
#pragma unroll
        for (int h = 0; h < HELD; h++) sum = add_dot(sum, held[h], other.held[h]);
        return place.sum(sum);
    }
};

// A sum for each item of a share.
struct Sums {
    Real at[HELD][PACK];

    DEVICE void add(Real factor, const Share& share) { EACH_HELD(h, k) at[h][k] += factor * share.held[h][k]; }
    DEVICE void add(Real factor, const Sums& other) { EACH_HELD(h, k) at[h][k] += factor * other.at[h][k]; }
    DEVICE void scale(Real factor) { EACH_HELD(h, k) at[h][k] *= factor; }
    DEVICE void store(Pack* array, i64 packs, const Place& place, i64 node) const {
        Share share;
        EACH_HELD(h, k) share.held[h].put(k, at[h][k]);
#pragma unroll
        for (int h = 0; h < HELD; h++)
            if (h * WARP + place.part < packs) array[place.in(node) * packs + h * WARP + place.part] = share.held[h];
    }
};

// The same two for a head of one number, which all its lanes hold.
struct Number {
    Real value;

    DEVICE static Number load(const Single* array, i64, const Place& place, i64 node) { return {load_cached(array + place.in(node))[0]}; }
};

struct NumberSum {
    Real sum;

    // The derivative of a sum does not depend on its other term.
    DEVICE void add(Real gradient, Number) { sum += gradient; }
    DEVICE void add(Real factor, NumberSum other) { sum += factor * other.sum; }
    DEVICE void store(Single* array, i64, const Place& place, i64 node) const {
        if (place.part == 0) array[place.in(node)] = single(sum);
    }
};

// Queries are of the same types as keys.
typedef Choose<DOT, Pack, Single>::Type KeyItems;
typedef Choose<DOT, Share, Number>::Type Key;
typedef Choose<DOT, Sums, NumberSum>::Type KeySums;

// A score, and its derivative by the product or the sum of the query and the key.
struct Score {
    Real value, slope;

    DEVICE Score(const Share& query, const Share& key, Real scale, const Place& place) : value(scale * query.dot(key, place)), slope(scale) {}
    DEVICE Score(Number query, Number key, Real negative_slope, const Place&) {
        const Real sum = query.value + key.value;
        slope = sum > 0 ? 1 : negative_slope, value = slope * sum;
    }
};

// What the backward pass needs of a row's head.
struct alignas(16) Note {
    Real largest, factor, gradient_dot_result, unused;

    DEVICE Real weight(Score score) const { return factor * (Real)exp(score.value - largest); }
    // The gradient to an entry's product or sum.
    DEVICE Real gradient(Score score, Real weight, Real gradient_dot_value) const { return score.slope * weight * (gradient_dot_value - gradient_dot_result); }
};
