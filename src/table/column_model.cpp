#include "table/column_model.h"

#include <cmath>
#include <numbers>

#include "compute/random.h"
#include "store/archive.h"
#include "validation/splits.h"

namespace askance {
namespace {

// Squared distances between features must stay finite in float.
constexpr double kLargestFeature = 1e12;
constexpr double kCycleRadius = 0.25;
constexpr double kFiveYears = 5 * 365.25 * 86400;
constexpr Index kSigns = 32;
// A level's effect is shrunk as if this many average rows had the level too.
constexpr double kEffectPriorRows = 5;

template <class T>
void encode_level(const ColumnModel& model, Index level, View<T> out,
                  const std::vector<double>& effects, bool own) {
  const Index levels = std::ssize(model.levels);
  if (levels <= ColumnModel::kMaxOneHotLevels) {
    for (Index f = 0; f < levels; ++f) *out[f] = f == level ? std::numbers::sqrt2_v<T> / 2 : 0;
    return;
  }
  const Index others = level < levels ? model.counts[level] - (own ? 1 : 0) : 0;
  *out[0] = static_cast<T>(0.5 * std::log1p(others) / std::log1p(model.counts[0]));
  if (!effects.empty()) {
    *out[1] = static_cast<T>(level < levels ? effects[level] : 0);
    return;
  }
  // A level that no other row has is as good as unseen, and all of those share one code.
  const uint64_t signs = Random().bits_at(static_cast<uint64_t>(others > 0 ? level : levels));
  for (Index f = 0; f < kSigns; ++f) *out[1 + f] = ((signs >> f) & 1) != 0 ? T{0.125} : T{-0.125};
}

}  // namespace

Index ColumnModel::width() const {
  if (!used()) return 0;
  if (!is_category()) return 1 + 2 * std::ssize(cycles);
  if (std::ssize(levels) <= kMaxOneHotLevels) return std::ssize(levels);
  return effects.empty() ? 1 + kSigns : 2;
}

void ColumnModel::fit_target_encoding(const Table& table, const Column& column,
                                      std::span<const float> target) {
  if (std::ssize(levels) <= kMaxOneHotLevels) return;
  const auto effects_without = [&](Index fold) {
    std::vector<double> sums(levels.size());
    std::vector<double> rows(levels.size(), kEffectPriorRows);
    Index row = 0;
    reader(column).scan(table, [&](double level) {
      if (!std::isnan(level) && fold_of(row, kEffectFolds) != fold) {
        sums[static_cast<size_t>(level)] += target[row];
        ++rows[static_cast<size_t>(level)];
      }
      ++row;
    });
    for (size_t level = 0; level < sums.size(); ++level) sums[level] /= rows[level];
    return sums;
  };
  effects = effects_without(-1);
  for (Index fold = 0; fold < kEffectFolds; ++fold) fold_effects.push_back(effects_without(fold));
}

double ColumnModel::standardise(double cell) const {
  if (std::isnan(cell)) return cell;
  // New rows are usually later than the training rows, and that alone is not strange.
  if (kind == ColumnKind::kTime && cell > highest) {
    cell = std::max(highest, cell - std::max(kFiveYears, highest - lowest));
  }
  if (is_constant()) return cell == centre || cell == static_cast<float>(centre) ? 0 : 1;
  return std::clamp((cell - centre) / scale, -kLargestFeature, kLargestFeature);
}

double ColumnModel::likeliest_level(In<float> features) const {
  Index best = 0;
  for (Index level = 1; level < features.rows && std::ssize(levels) <= kMaxOneHotLevels; ++level) {
    if (*features[level] > *features[best]) best = level;
  }
  return static_cast<double>(best);
}

template <class T>
void ColumnModel::encode(const double* cells, View<T> features, Index own_first) const {
  const Index n = features.cols;
  if (is_category()) {
    const bool own = own_first >= 0;
    for (Index i = 0; i < n; ++i) {
      const View<T> out = features.col_range(i, 1);
      if (std::isnan(cells[i])) {
        fill(out, static_cast<T>(kMissing));
        continue;
      }
      const bool folded = own && !fold_effects.empty();
      encode_level(*this, static_cast<Index>(cells[i]), out,
                   folded ? fold_effects[fold_of(own_first + i, kEffectFolds)] : effects, own);
    }
    return;
  }
  if (coded()) {
    for (Index i = 0; i < n; ++i) features[0][i] = static_cast<T>(standardise(cells[i]));
  } else {
    // `standardise` without its branches. NaN passes through the clamp.
    const double shift = centre;
    const double gain = 1 / scale;
    for (Index i = 0; i < n; ++i) {
      features[0][i] =
          static_cast<T>(std::clamp((cells[i] - shift) * gain, -kLargestFeature, kLargestFeature));
    }
  }
  for (Index c = 0; c < std::ssize(cycles); ++c) {
    for (Index i = 0; i < n; ++i) {
      const double angle = 2 * std::numbers::pi * std::fmod(cells[i], cycles[c]) / cycles[c];
      features[1 + 2 * c][i] = static_cast<T>(kCycleRadius * std::cos(angle));
      features[2 + 2 * c][i] = static_cast<T>(kCycleRadius * std::sin(angle));
    }
  }
}

template void ColumnModel::encode(const double*, View<float>, Index) const;
template void ColumnModel::encode(const double*, View<double>, Index) const;

void ColumnModel::serialize(const Node& node) {
  ColumnType::serialize(node);
  if (!used()) return;
  if (!is_category()) {
    node.field("centre", centre);
    node.bounded("scale", scale, std::numeric_limits<double>::min(),
                 std::numeric_limits<double>::max());
    node.field("lowest", lowest);
    node.field("highest", highest);
    node.bounded("differing", differing, 0, kMaxRows);
    node.field("cycles", cycles);
    require(cycles.size() <= 3 &&
                std::ranges::all_of(cycles, [](double period) { return period >= 1; }),
            "the model file is damaged: column '", name, "' has impossible cycles");
    return;
  }
  node.field("effects", effects);
  require(effects.empty() || effects.size() == levels.size(),
          "the model file is damaged: the levels of column '", name, "' do not add up");
}

}  // namespace askance
