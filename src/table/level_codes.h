#pragma once

#include <numbers>

#include "compute/matrix.h"
#include "compute/random.h"

// The features of a category where there is no target. Few levels are one-hot, so that any two are
// at distance 1. Many get how common the level is, and a code of random signs, which keeps them
// nearly equally far apart.
namespace askance {

// Beyond this, one-hot features would outnumber the others.
inline constexpr Index kMaxOneHotLevels = 32;
inline constexpr Index kLevelSigns = 32;

constexpr Index level_code_width(Index levels) {
  return levels <= kMaxOneHotLevels ? levels : 1 + kLevelSigns;
}

// Of a level with `rows` other training rows, where the commonest has `most`.
inline double commonness(double rows, double most) {
  return 0.5 * std::log1p(rows) / std::log1p(most);
}

// Each of these fills one column of features. An unseen level is `levels`.
template <class T>
void encode_one_hot(View<T> out, Index level) {
  for (Index f = 0; f < out.rows; ++f) *out[f] = f == level ? std::numbers::sqrt2_v<T> / 2 : 0;
}

// A level that no other row has is as good as unseen, and all of those share one code.
template <class T>
void encode_signs(View<T> out, Index level, Index levels, bool shared) {
  const uint64_t signs = Random().bits_at(static_cast<uint64_t>(shared ? level : levels));
  for (Index f = 0; f < out.rows; ++f) *out[f] = ((signs >> f) & 1) != 0 ? T{0.125} : T{-0.125};
}

template <class T>
void encode_level(View<T> out, Index level, Index levels, double commonness) {
  if (levels <= kMaxOneHotLevels) return encode_one_hot(out.top(levels), level);
  *out[0] = static_cast<T>(commonness);
  encode_signs(out.row_range(1, kLevelSigns), level, levels, commonness > 0);
}

// The level that a mean of codes, (width, 1), is nearest to. Of many levels, the most frequent.
inline Index likeliest_level(In<float> features, Index levels) {
  Index best = 0;
  for (Index level = 1; level < levels && levels <= kMaxOneHotLevels; ++level) {
    if (*features[level] > *features[best]) best = level;
  }
  return best;
}

}  // namespace askance
