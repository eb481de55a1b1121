#include "check/neighbours.h"

#include <algorithm>

namespace askance::checking {
namespace {

// Visits keys of the text, of its skeleton, and of the text less each character in turn. A
// polynomial hash gives each of those from the one before.
template <class Visit>
void for_keys(TextView text, const Visit& visit) {
  constexpr uint64_t kBase = 0x100000001b3;
  visit(hash_of(skeleton(text, false)));
  uint64_t whole = 0, shortened = 0;
  for (const char32_t c : text) {
    shortened = whole;
    whole = whole * kBase + c + 1;
  }
  visit(whole);
  uint64_t power = 1;
  for (Index dropped = std::ssize(text) - 1; dropped >= 0; --dropped, power *= kBase) {
    visit(shortened);
    if (dropped > 0) shortened += (uint64_t{text[dropped]} - text[dropped - 1]) * power;
  }
}

}  // namespace

Neighbours::Histogram Neighbours::histogram_of(TextView text) {
  Histogram counts{};
  for (const char32_t c : text) ++counts[c % counts.size()];
  return counts;
}

void Neighbours::add(TextView text, Index position, bool far) {
  for_keys(text, [&](uint64_t key) { keys_.emplace(key, position); });
  if (far) far_.emplace_back(histogram_of(text), position);
}

std::vector<Index> Neighbours::near(TextView text, Index limit) const {
  std::vector<Index> found;
  if (keys_.size() == 0) return found;
  for_keys(text, [&](uint64_t key) {
    if (const int32_t position = keys_.find(key); position != KeyIndex::kAbsent)
      found.push_back(position);
  });
  const Histogram own = histogram_of(text);
  for (const auto& [counts, position] : far_) {
    // An edit changes at most two counts, each by one.
    int difference = 0;
    for (size_t i = 0; i < own.size(); ++i) difference += std::abs(own[i] - counts[i]);
    if (difference <= 2 * limit) found.push_back(position);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace askance::checking
