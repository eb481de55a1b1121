#include "check/character_model.h"

#include <cmath>

namespace askance::checking {
namespace {

constexpr Index kContext = 3;

// Calls visit(context, gram) for the character at `at`, from the empty context to the longest.
// The character 0 stands before and after the text.
template <class Visit>
void for_contexts(TextView text, Index at, const Visit& visit) {
  const auto letter = [&](Index i) { return i >= 0 && i < std::ssize(text) ? text[i] : 0; };
  uint64_t context = 0;
  for (Index back = 1; back <= kContext + 1; ++back) {
    visit(context, combined(~context, letter(at)));
    context = combined(context, letter(at - back));
  }
}

}  // namespace

void CharacterModel::learn(TextView text) {
  for (Index at = 0; at <= std::ssize(text); ++at) {
    for_contexts(text, at, [&](uint64_t context, uint64_t gram) {
      const int32_t c = contexts_.number(context), g = grams_.number(gram);
      context_counts_.resize(contexts_.size());
      gram_counts_.resize(grams_.size());
      ++context_counts_[c].total;
      context_counts_[c].distinct += gram_counts_[g]++ == 0 ? 1 : 0;
    });
  }
}

double CharacterModel::log_chance(TextView text) const {
  double sum = 0;
  for (Index at = 0; at <= std::ssize(text); ++at) {
    double chance = 1 / alphabet_;
    for_contexts(text, at, [&](uint64_t context, uint64_t gram) {
      const int32_t c = contexts_.find(context);
      if (c == KeyIndex::kAbsent) return;
      const int32_t g = grams_.find(gram);
      const auto [total, distinct] = context_counts_[c];
      chance =
          ((g == KeyIndex::kAbsent ? 0 : gram_counts_[g]) + distinct * chance) / (total + distinct);
    });
    sum += std::log(chance);
  }
  return sum;
}

}  // namespace askance::checking
