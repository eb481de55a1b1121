#include "check/sentinels.h"

#include "check/odds.h"
#include "compute/require.h"
#include "table/cell_reader.h"

namespace askance::checking {
namespace {

// A column that is mostly one sentinel uses it on purpose.
constexpr double kHabit = 0.35, kMaxOdds = 60;
constexpr Index kMinDistinct = 3;
// The other values that may lie as far out, being slips themselves.
constexpr Index kExtremes = 256;

}  // namespace

bool is_customary(double value, ColumnKind kind) {
  if (kind == ColumnKind::kTime) {
    // 0001-01-01, 1753-01-01, 1899-12-30 and 31, 1900-01-01, 1970-01-01, 2099-12-31, 2999-12-31,
    // 9999-01-01 and 9999-12-31, as days.
    constexpr double kDays[] = {-719162, -79257, -25569, -25568,  -25567,
                                0,       47481,  376199, 2932532, 2932896};
    return std::ranges::count(kDays, std::floor(value / 86400)) > 0;
  }
  const double size = std::abs(value);
  if (value == -1 || value == -9 || value == 0) return true;
  // Nines, perhaps with nines after the point or with an 8 at the end, as surveys have.
  for (double power = 100; power < 1e12 && power <= size + 2; power *= 10) {
    if (size == power - 1 || size == power - 2 || size == power - 0.1 || size == power - 0.01)
      return true;
  }
  return false;
}

Sentinels::Sentinels(const Vocabulary& vocabulary) {
  std::vector<double> values;
  for (Index e = 0; e < vocabulary.size(); ++e) {
    const double value = vocabulary[e].number;
    if (std::isfinite(value) && (value == 0 || !is_customary(value, vocabulary.format().kind)))
      values.push_back(value);
  }
  distinct_ = std::ssize(values);
  if (distinct_ < kMinDistinct) return;
  const auto at = [&](Index rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const auto zeros = std::ranges::count(values, 0.0);
  const Index outer = std::min(distinct_ / 100, kExtremes);
  low_ = at(outer + (zeros > 0 && at(outer) == 0 ? 1 : 0));
  middle_ = at(distinct_ / 2);
  high_ = at(distinct_ - 1 - outer);
  for (const double value : values) {
    if (value < low_ || value > high_) extremes_.push_back(value);
  }
}

Suspicion Sentinels::judge(double value, double share, const ColumnFormat& format) const {
  if (distinct_ < kMinDistinct || (value >= low_ && value <= high_) ||
      !is_customary(value, format.kind))
    return {};
  // How far out it lies, in lengths of the column's own tail on that side. Zero is often a true
  // amount, so it must lie much further out.
  const double edge = value < low_ ? low_ : high_;
  double reach = std::abs(value - edge) / std::max(std::abs(edge - middle_), 1e-300);
  const bool is_number = format.kind == ColumnKind::kNumber;
  if (is_number && value == 0) reach /= 3;
  // Nothing else is negative, although the values are too spread out for that to be chance.
  if (is_number && value < 0 && low_ >= 0 && (distinct_ > 10 || value < -9))
    reach = std::max(reach, 6.0);
  const auto company = std::ranges::count_if(extremes_, [&](double other) {
    return other != 0 && other * value >= 0 && std::abs(other - value) < std::abs(other - edge);
  });
  const double apart = reach * reach / static_cast<double>((1 + company) * (1 + company));
  const double odds = tempered(apart, std::min(kMaxOdds, rarity_odds(share, kHabit)));
  if (odds <= 1) return {};
  return {FindingKind::kSentinel, odds,
          sentence("it looks like a code for 'unknown': nearly all other values are from ",
                   value_text(low_, format), " to ", value_text(high_, format))};
}

}  // namespace askance::checking
