#include "check/sentinels.h"

#include "check/odds.h"
#include "compute/require.h"
#include "table/cell_reader.h"

namespace askance::checking {
namespace {

// A column that is mostly one sentinel uses it on purpose.
constexpr double kHabit = 0.35, kMaxOdds = 60;
// Among fewer values than this, 0 or -1 is just another level.
constexpr Index kMinDistinct = 8;
constexpr double kSample = 4000, kYear = 365 * 86400;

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
  // Values count by their rows, but none for so many that it would hide the others.
  double rows = 0;
  for (Index e = 0; e < vocabulary.size(); ++e) rows += vocabulary[e].count;
  const double stride = std::max(rows / kSample, 1.0), most = std::max(rows / 100, 1.0);
  double due = stride - 1;
  for (Index e = 0; e < vocabulary.size(); ++e) {
    const double value = vocabulary[e].number;
    if (!std::isfinite(value) || (value != 0 && is_customary(value, vocabulary.format().kind)))
      continue;
    has_zero_ |= value == 0;
    if (value == 0) continue;
    ++distinct_;
    for (due += std::min<double>(vocabulary[e].count, most); due >= stride; due -= stride)
      others_.push_back(value);
  }
  if (others_.empty() && has_zero_) others_.push_back(0);
  std::ranges::sort(others_);
}

Suspicion Sentinels::judge(double value, double share, const ColumnFormat& format) const {
  if (others_.empty() || !is_customary(value, format.kind)) return {};
  const size_t outer = others_.size() / 100;
  const double low = others_[outer], middle = others_[others_.size() / 2],
               high = others_[others_.size() - 1 - outer];
  const bool is_number = format.kind == ColumnKind::kNumber,
             small = is_number && std::abs(value) < 10;
  if ((value >= low && value <= high) || (small && distinct_ < kMinDistinct)) return {};
  // How far out it lies, in lengths of the column's own tail on that side.
  const double edge = value < low ? low : high, distance = std::abs(value - edge);
  const double tail = is_number && distinct_ < kMinDistinct ? std::max(std::abs(edge), 1.0)
                                                            : std::abs(edge - middle);
  double reach = distance / std::max(tail, is_number ? 1e-100 : kYear);
  // Zero is often a true amount, and a negative number among many positive ones never is.
  if (is_number && value == 0) reach /= 3;
  const bool dips =
      small && std::ranges::lower_bound(others_, -10.0) != std::ranges::lower_bound(others_, 0.0);
  if (is_number && value < 0 && low >= 0 && !dips) reach = std::max(reach, 6.0);
  const double near = std::min(distance, value == 0 || !is_number ? INFINITY : std::abs(value)) / 2;
  const auto company = static_cast<double>(std::ranges::upper_bound(others_, value + near) -
                                           std::ranges::lower_bound(others_, value - near));
  const double odds =
      tempered(std::pow(reach / (1 + company), 2), std::min(kMaxOdds, rarity_odds(share, kHabit)));
  if (odds <= 1) return {};
  const bool with_zero = has_zero_ && is_number && value != 0;
  return {FindingKind::kSentinel, odds,
          sentence("it looks like a code for 'unknown': nearly all other values are from ",
                   value_text(with_zero ? std::min(low, 0.0) : low, format), " to ",
                   value_text(with_zero ? std::max(high, 0.0) : high, format))};
}

}  // namespace askance::checking
