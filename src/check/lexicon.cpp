#include "check/lexicon.h"

#include <numeric>

#include "check/odds.h"

namespace askance::checking {
namespace {

struct EditPrior {
  // The share of all slips that are of this kind.
  double share;
  // Siblings among the ten legitimate entries that the prior is worth.
  double siblings;
  // The chance that a slip, once made, is copied into other rows.
  double copied;
};

// In the order of EditKind. Hardly any two values differ in case alone, while most codes have a
// sibling; a variant is usually one source's habit, and a typo is not.
constexpr std::array<EditPrior, kEditKinds> kEditPriors{{
    {0.1, 0.01, 1},
    {0.05, 0.3, 0.2},
    {0.6, 0.2, 0.1},
    {0.02, 4, 0.02},
    {0.15, 2, 0.02},
    {0.01, 1, 0.1},
}};
constexpr double kPriorEntries = 10;
// Before any is seen, one slip is expected in 100 cells, and that is worth 30 cells.
constexpr double kPriorSlips = 0.3, kPriorCells = 30;
// The part of the table's own rate that any column is expected to have.
constexpr double kDirtWeight = 0.5;
// Normal rows may hold slips too, but seldom.
constexpr double kTrustedOdds = 0.01;
constexpr double kDoubtfulRate = 0.01, kDoubtfulPerPlain = 4;
constexpr double kAlphabet = 40;
constexpr int kRounds = 25;
constexpr double kRare = 3, kMaxStartOdds = 20, kPriorPerOperation = 3, kMinFavour = 0.4;
// Bounds on work: the entries searched for several edits, those edits, the sources kept for each
// suspect, and the characters that the character model learns from.
constexpr Index kFarSources = 32, kMaxEdits = 8, kLinks = 3, kLearnedCharacters = 100'000;

size_t bucket_of(double count) { return std::bit_width(static_cast<uint64_t>(count)); }

}  // namespace

Lexicon::Lexicon(std::vector<Entry> entries, Grain grain)
    : entries_(std::move(entries)),
      grain_(grain),
      characters_(kAlphabet),
      verdicts_(entries_.size()) {
  std::vector<Index> sources;
  for (Index e = 0; e < std::ssize(entries_); ++e) {
    positions_.emplace(hash_of(entries_[e].text), e);
    total_ += entries_[e].count;
    if (entries_[e].count > 1) sources.push_back(e);
  }
  std::ranges::stable_sort(sources, std::greater(), [&](Index e) { return entries_[e].count; });
  for (Index rank = 0; rank < std::ssize(sources); ++rank) {
    const Entry& source = entries_[sources[rank]];
    const bool common = rank < kFarSources && source.count >= std::max(5.0, 0.005 * total_);
    neighbours_.add(source.text, sources[rank], common && grain.edit_share > 0);
  }

  // The character model learns from no suspect, so that none vouches for itself.

  Index learned = 0;
  for (Index e = 0; e < std::ssize(entries_); ++e) {
    const Entry& entry = entries_[e];
    if (auto links = links_of(entry.text, entry.witnesses); !links.empty()) {
      suspects_.push_back({e, entry.witnesses, std::move(links)});
    } else if (learned < kLearnedCharacters && !sources.empty()) {
      characters_.learn(entry.text);
      learned += std::ssize(entry.text);
    }
  }
  for (Suspect& suspect : suspects_)
    suspect.fresh_chance = std::exp(characters_.log_chance(entries_[suspect.position].text));
  expect_slips(0);
}

void Lexicon::expect_slips(double dirt) {
  dirt_ = dirt;
  // The estimates start from odds that grow with how much rarer a text is than its source.
  for (Suspect& suspect : suspects_) {
    const double rarity = entries_[suspect.links.front().source].count / suspect.witnesses;
    suspect.verdict.odds = std::min((rarity - 1) / kRare, kMaxStartOdds);
    suspect.slips = chance_of(suspect.verdict.odds) * suspect.witnesses;
    suspect.sibling = 1 - chance_of(suspect.verdict.odds);
    suspect.verdict.kind = suspect.links.front().edit.kind;
  }
  estimate();
  for (int round = 0; round < kRounds && !suspects_.empty(); ++round) {
    for (Suspect& suspect : suspects_) weigh(suspect);
    estimate();
  }
}

std::vector<Lexicon::Link> Lexicon::links_of(TextView text, double count) const {
  const auto allowed = static_cast<Index>(grain_.edit_share * static_cast<double>(text.size()));
  const Index limit = std::clamp(allowed, grain_.min_edits, kMaxEdits);
  std::vector<Link> links;
  for (const Index source : neighbours_.near(text, limit)) {
    if (entries_[source].witnesses <= count) continue;
    if (const auto edit = edit_between(entries_[source].text, text, limit, grain_.alphabet))
      links.push_back({source, *edit});
  }
  std::ranges::stable_sort(links, std::greater(), [&](const Link& link) {
    return entries_[link.source].count * link.edit.chance;
  });
  if (std::ssize(links) > kLinks) links.resize(kLinks);
  return links;
}

void Lexicon::weigh(Suspect& suspect) const {
  const double m = suspect.witnesses;
  const double own = suspect.position < 0 ? 0 : 1 - chance_of(suspect.verdict.odds);
  // Slips for each cell that has none, since a source's count is of those alone.
  const double rate = (slips_ - suspect.slips + kPriorSlips + kDirtWeight * dirt_ * total_) /
                      (total_ - slips_ + kPriorCells);
  const double others = std::max(legitimate_ - own, 1.0);
  double mean = 0, copied = 0, sibling = 0, best = 0;
  Verdict verdict;
  for (const auto& [source, edit] : suspect.links) {
    const auto kind = static_cast<size_t>(edit.kind);
    const EditPrior& prior = kEditPriors[kind];
    // One of the source's rows only shows that the value exists.
    const double count = entries_[source].count, sound = 1 - chance_of(verdicts_[source].odds);
    // A table's slips favour some operations, as scanning replaces letters and typing swaps them.
    const double such =
        std::max(slips_by_operation_[static_cast<size_t>(edit.operation)] - suspect.slips, 0.0);
    const double favour =
        kMinFavour + (1 - kMinFavour) * (such + kPriorPerOperation) /
                         ((slips_ - suspect.slips) / kOperations + kPriorPerOperation);
    // Where siblings are common, slips are not believed to be much commoner than the plain ones.
    const double most = prior.siblings < 1
                            ? INFINITY
                            : kDoubtfulRate + 2 * dirt_ + kDoubtfulPerPlain * plain_slips_ / total_;
    const double expected = std::min(rate * favour, most) * sound * (count - 1) * edit.chance;
    mean += expected;
    copied += chance_of(expected) * prior.copied * std::pow(1 - m / count, 1 / prior.copied);
    const double seen = siblings_[kind] - (edit.kind == suspect.verdict.kind ? suspect.sibling : 0);
    // Common texts have more siblings than rare ones, though not in proportion.
    const double fame = std::sqrt(std::max(count * others / (total_ - slips_ + 1), 1.0));
    sibling += fame * sound * (seen + prior.siblings) / (others + kPriorEntries) / others *
               std::min(edit.chance / prior.share, 0.5);
    if (expected > best)
      std::tie(best, verdict.source, verdict.kind) = std::tuple(expected, source, edit.kind);
  }
  const size_t bucket = bucket_of(m);
  const double as_common =
      (by_count_[bucket] - own + 0.5) / std::ldexp(0.5, static_cast<int>(bucket));
  // The channel is rough, so one slip in ten is taken to be several times as common as it says.
  const double apart =
      0.9 * slip_count_chance(m, 0.7 * mean) + 0.1 * slip_count_chance(m, 4 * mean);
  const double slip = apart + (m > 1 ? copied / (m * m) : 0) + 1e-300;
  const double legitimate = suspect.fresh_chance + sibling + 1e-300;
  verdict.odds = std::min(slip / (as_common * legitimate), 1e9);
  if (suspect.position >= 0 && entries_[suspect.position].trusted)
    verdict.odds = tempered(verdict.odds, 10) * kTrustedOdds;
  verdict.source_share = mean > 0 ? best / mean : 0;
  suspect.verdict = verdict;
  suspect.slips = chance_of(verdict.odds) * (1 + (m - 1) * apart / slip);
  suspect.sibling = (1 - chance_of(verdict.odds)) * sibling / legitimate;
}

void Lexicon::estimate() {
  slips_ = plain_slips_ = 0;
  siblings_ = {};
  slips_by_operation_ = {};
  by_count_ = {};
  for (const Suspect& suspect : suspects_) {
    verdicts_[suspect.position] = suspect.verdict;
    slips_ += suspect.slips;
    plain_slips_ += suspect.links.front().edit.kind == EditKind::kLetter ? suspect.slips : 0;
    slips_by_operation_[static_cast<size_t>(suspect.links.front().edit.operation)] += suspect.slips;
    siblings_[static_cast<size_t>(suspect.verdict.kind)] += suspect.sibling;
  }
  for (size_t e = 0; e < entries_.size(); ++e)
    by_count_[bucket_of(entries_[e].witnesses)] += 1 - chance_of(verdicts_[e].odds);
  legitimate_ = std::accumulate(by_count_.begin(), by_count_.end(), 0.0);
}

Lexicon::Verdict Lexicon::judge(TextView text) const {
  if (const int32_t position = positions_.find(hash_of(text)); position != KeyIndex::kAbsent)
    return verdicts_[position];
  Suspect suspect{-1, 1, links_of(text, 1)};
  if (suspect.links.empty()) return {};
  suspect.fresh_chance = std::exp(characters_.log_chance(text));
  weigh(suspect);
  return suspect.verdict;
}

}  // namespace askance::checking
