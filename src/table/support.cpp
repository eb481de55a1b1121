#include "table/support.h"

#include <algorithm>
#include <numeric>

#include "store/archive.h"
#include "table/cell_reader.h"

namespace askance {
namespace {

// A value is a point mass if it has this share of the rows, and enough of them to rule out chance.
constexpr double kMinAtomShare = 0.03;
constexpr double kMinAtomRows = 5;
// Each costs every member a component.
constexpr size_t kAtoms = 8;
constexpr size_t kMaxLoadedAtoms = 64;
// Rows press against a bound if this many, and this share of all, lie in its last twentieth.
constexpr double kMinPressingRows = 10;
constexpr double kMinPressingShare = 0.005;
// Prices in cents are better served by a density than by a chance for each cent.
constexpr double kMaxFractionalSteps = 100;
// The odds against a common divisor arising by chance.
constexpr double kDivisorOdds = 1e4;
// Of a step. It allows for a target that was stored as float32.
constexpr double kRounding = 1e-4;

struct Tally {
  double value;
  double rows;
};

// The distinct values in order.
std::vector<Tally> tally(std::span<const double> y) {
  std::vector<double> sorted;
  std::ranges::copy_if(y, std::back_inserter(sorted), [](double v) { return !std::isnan(v); });
  std::ranges::sort(sorted);
  std::vector<Tally> out;
  for (const double value : sorted) {
    if (out.empty() || out.back().value != value) out.push_back({value, 0});
    ++out.back().rows;
  }
  return out;
}

void infer_lattice(Support& support, const std::vector<Tally>& values) {
  for (const double divisor : {1.0, 10.0, 100.0}) {
    int64_t common = 0;
    const bool whole = std::ranges::all_of(values, [&](const Tally& tallied) {
      const double scaled = tallied.value * divisor;
      const double tolerance = divisor > 1 ? kRounding : 0;
      if (std::abs(scaled) > 1e12 || std::abs(scaled - std::round(scaled)) > tolerance)
        return false;
      common = std::gcd(common, std::llround(scaled));
      return true;
    });
    // Tiny values are all within rounding of zero.
    const double steps = (values.back().value - values[0].value) * divisor;
    if (!whole || steps + 1.5 < static_cast<double>(values.size()) || common == 0) continue;
    const bool shown = std::pow(common, values.size() - 1) >= kDivisorOdds;
    const double step = shown ? static_cast<double>(common) : 1;
    if (divisor > 1 && steps > kMaxFractionalSteps * step) return;
    std::tie(support.step, support.divisor) = std::pair(step, divisor);
    return;
  }
}

// A cap or a floor: a tail would have thinned out towards its last value, and this has not.
bool is_cut_off(const Tally& last, const Tally& inner, double rows) {
  return last.rows >= std::max(kMinPressingRows, kMinPressingShare * rows) &&
         2 * last.rows >= inner.rows;
}

void infer_bounds(Support& support, const std::vector<Tally>& values, double rows) {
  const double lowest = values[0].value;
  const double highest = values.back().value;
  if (lowest >= 0) support.lower = 0;
  if (highest <= 0) support.upper = 0;
  for (const double whole : {100.0, 1.0}) {  // percentages and shares
    double pressing = 0;
    for (const auto& [value, count] : values) pressing += value > 0.95 * whole ? count : 0;
    if (lowest >= 0 && highest <= whole &&
        pressing >= std::max(kMinPressingRows, kMinPressingShare * rows))
      support.upper = whole;
  }
  if (is_cut_off(values[0], values[1], rows)) support.lower = lowest;
  if (is_cut_off(values.back(), values.end()[-2], rows)) support.upper = highest;
}

// How far past its knee a value is squashed to, where the bound lies `room` past the knee.
double squashed(double past, double room) {
  return room > 0 ? -room * std::expm1(-past / room) : 0;
}
double unsquashed(double past, double room) { return -room * std::log1p(-past / room); }

void serialize_bound(const Node& node, const char* name, double& bound) {
  std::optional<double> finite = std::isfinite(bound) ? std::optional(bound) : std::nullopt;
  node.field(name, finite);
  if (node.loading() && finite) bound = *finite;
}

}  // namespace

void check_bounds(std::span<const double> y, const Bounds& bounds) {
  const double lower = bounds.lower.value_or(-INFINITY);
  const double upper = bounds.upper.value_or(INFINITY);
  const auto bad = std::ranges::find_if(y, [&](double v) { return v < lower || v > upper; });
  if (bad == y.end()) return;
  throw InputError(sentence("the target of ", row_name(bad - y.begin()), " is ", *bad,
                            ", which is outside the declared support from ", lower, " to ", upper));
}

Support Support::of(std::span<const double> y, const std::optional<Bounds>& declared) {
  Support support;
  std::vector<Tally> values = tally(y);
  double rows = 0;
  for (const Tally& tallied : values) rows += tallied.rows;
  if (values.size() > 1) infer_lattice(support, values);
  if (declared) {
    check_bounds(y, *declared);
    support.lower = declared->lower.value_or(-INFINITY);
    support.upper = declared->upper.value_or(INFINITY);
  } else if (values.size() > 1) {
    infer_bounds(support, values, rows);
  }
  if (support.has_lattice()) {
    support.lower = support.point(std::ceil(support.position(support.lower)));
    support.upper = support.point(std::floor(support.position(support.upper)));
  }
  support.soft_lower = std::max(support.lower, support.lower / 2 + values[0].value / 2);
  support.soft_upper = std::min(support.upper, support.upper / 2 + values.back().value / 2);

  std::erase_if(values, [&](const Tally& tallied) {
    return tallied.rows < std::min(std::max(kMinAtomRows, kMinAtomShare * rows), rows);
  });
  std::ranges::stable_sort(values, std::greater(), &Tally::rows);
  for (size_t a = 0; a < std::min(values.size(), kAtoms); ++a) {
    const double value = values[a].value;
    support.atoms.push_back(support.has_lattice() ? support.point(support.position(value)) : value);
  }
  return support;
}

bool Support::has_mass_at(double y) const {
  return has_lattice() || std::ranges::find(atoms, y) != atoms.end() || y <= lower || y >= upper;
}

double Support::squash(double value) const {
  if (value < soft_lower)
    return std::max(soft_lower - squashed(soft_lower - value, soft_lower - lower), lower);
  if (value > soft_upper)
    return std::min(soft_upper + squashed(value - soft_upper, upper - soft_upper), upper);
  return value;
}

double Support::unsquash(double y) const {
  if (y < soft_lower) return soft_lower - unsquashed(soft_lower - y, soft_lower - lower);
  if (y > soft_upper) return soft_upper + unsquashed(y - soft_upper, upper - soft_upper);
  return y;
}

double Support::unsquash_slope(double y) const {
  if (y < soft_lower) return (soft_lower - lower) / (y - lower);
  if (y > soft_upper) return (upper - soft_upper) / (upper - y);
  return 1;
}

double Support::position(double y) const {
  const double k = y * divisor / step;
  return std::abs(k - std::round(k)) <= kRounding ? std::round(k) : k;
}

void Support::serialize(const Node& node) {
  serialize_bound(node, "lower", lower);
  serialize_bound(node, "upper", upper);
  serialize_bound(node, "soft_lower", soft_lower);
  serialize_bound(node, "soft_upper", soft_upper);
  node.bounded("step", step, 0, 1e15);
  node.bounded("divisor", divisor, 1, 1e15);
  node.field("atoms", atoms);
  require(lower <= soft_lower && soft_lower <= soft_upper && soft_upper <= upper &&
              std::isinf(lower) == std::isinf(soft_lower) &&
              std::isinf(upper) == std::isinf(soft_upper) && (step == 0 || step >= 1) &&
              atoms.size() <= kMaxLoadedAtoms,
          "the model file is damaged: the target's support is impossible");
}

}  // namespace askance
