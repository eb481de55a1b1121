#include "check/row_predictor.h"

#include "compute/scratch.h"
#include "validation/splits.h"

namespace askance::checking {
namespace {

constexpr size_t kMaxRows = 16'000, kMinRows = 30, kScaleSample = 2000;
constexpr Index kMinLevelRows = 3, kMaxPredictedLevels = 24;

std::vector<int32_t> common_levels(const std::vector<int32_t>& levels, Index level_count,
                                   std::span<const Index> rows) {
  std::vector<int32_t> counts(level_count), common;
  for (const Index row : rows) {
    if (levels[row] >= 0 && ++counts[levels[row]] == kMinLevelRows) common.push_back(levels[row]);
  }
  std::ranges::stable_sort(common, std::greater(), [&](int32_t level) { return counts[level]; });
  return common;
}

// A small table can afford more trees, and needs them most.
ForestRecipe recipe_for(Index rows) {
  ForestRecipe recipe;
  recipe.trees = std::clamp(recipe.trees * recipe.max_rows / rows, recipe.trees, 3 * recipe.trees);
  return recipe;
}

}  // namespace

RowPredictor::RowPredictor(const Sheet& sample, const Profiles& profiles,
                           const std::vector<NumberColumn>& numbers, std::span<const Index> order,
                           Random random, ThreadPool& pool)
    : inputs_(sample.width()), random_(random.fork(0)) {
  order = order.first(std::min(order.size(), kMaxRows));
  pool.for_each(sample.width(), [&](Index c) {
    Input& input = inputs_[c];
    input.role = {0, c, numbers[c].has_shape()};
    if (input.role.predicted) {
      input.standing = numbers[c].standing();
      std::vector<double> values;
      for (size_t i = 0; i < order.size() && values.size() < kScaleSample; ++i) {
        if (const double value = sample.columns[c].numbers[order[i]]; value != input.standing)
          values.push_back(value);
      }
      input.scale = NormalisingScale(values);
    } else {
      input.ranked_levels =
          common_levels(sample.columns[c].levels, profiles[c].vocabulary().size(), order);
      const Index levels = std::ssize(input.ranked_levels);
      input.ranks.assign(profiles[c].vocabulary().size(), NAN);
      for (Index rank = 0; rank < levels; ++rank)
        input.ranks[input.ranked_levels[rank]] = static_cast<float>(rank);
      input.role = {std::max<Index>(levels, 1), c, levels > 1 && levels <= kMaxPredictedLevels};
    }
  });
  std::vector<ColumnRole> roles;
  for (const Input& input : inputs_) roles.push_back(input.role);
  if (order.size() < kMinRows || roles.size() < 2 ||
      std::ranges::none_of(roles, &ColumnRole::predicted))
    return;
  const auto halves = halves_of(sample, order);
  for (const Index half : {0, 1}) {
    std::vector<Index> rows;
    for (const Index position : halves[1 - half]) rows.push_back(order[position]);
    if (rows.empty()) continue;
    const Matrix<float> cells(sample.width(), std::ssize(rows));
    encode(cells, sample, rows);
    models_[half] = {cells, roles, recipe_for(cells.cols), random.fork(1 + half), pool};
  }
}

bool RowPredictor::predicts(Index column) const {
  return inputs_[column].role.predicted && std::ranges::all_of(models_, [&](const ColumnModels& m) {
           return !m.empty() && m.informed(column);
         });
}

// As positions in `rows`.
std::array<std::vector<Index>, 2> RowPredictor::halves_of(const Sheet& sheet,
                                                          std::span<const Index> rows) const {
  std::array<std::vector<Index>, 2> halves;
  for (Index i = 0; i < std::ssize(rows); ++i)
    halves[fold_of(sheet.keys[rows[i]], 2, random_)].push_back(i);
  return halves;
}

void RowPredictor::encode(View<float> out, const Sheet& sheet, std::span<const Index> rows) const {
  std::vector<double> values(rows.size());
  for (Index c = 0; c < sheet.width(); ++c) {
    const Input& input = inputs_[c];
    const JudgedColumn& column = sheet.columns[c];
    if (input.role.levels == 0) {
      std::ranges::transform(rows, values.begin(), [&](Index row) { return column.numbers[row]; });
      std::ranges::replace(values, input.standing, NAN);
      input.scale.apply(out.row(c), values.data());
    } else {
      std::ranges::transform(rows, out[c], [&](Index row) {
        return column.levels[row] < 0 ? NAN : input.ranks[column.levels[row]];
      });
    }
  }
}

std::vector<std::vector<Prediction>> RowPredictor::predict(const Sheet& sheet,
                                                           std::span<const Index> rows) const {
  std::vector<std::vector<Prediction>> predictions(sheet.width());
  bool any = false;
  for (Index c = 0; c < sheet.width(); ++c) {
    if (predicts(c)) predictions[c].resize(rows.size());
    any |= predicts(c);
  }
  if (!any) return predictions;
  const auto halves = halves_of(sheet, rows);
  for (const Index half : {0, 1}) {
    const ScratchScope scope;
    std::vector<Index> own;
    for (const Index position : halves[half]) own.push_back(rows[position]);
    if (own.empty()) continue;
    const View<float> cells = scratch<float>(sheet.width(), std::ssize(own));
    encode(cells, sheet, own);
    const View<uint8_t> bins = models_[half].bin(cells);
    for (Index c = 0; c < sheet.width(); ++c) {
      if (!predicts(c)) continue;
      const ScratchScope column_scope;
      const Expectation expectation = models_[half].predict(c, cells, bins);
      for (Index i = 0; i < cells.cols; ++i) {
        const double centre = expectation.value[0][i], spread = expectation.spread[0][i];
        if (const std::vector<int32_t>& levels = inputs_[c].ranked_levels; !levels.empty()) {
          const bool known = centre >= 0 && centre < static_cast<double>(levels.size());
          predictions[c][halves[half][i]] = {known ? levels[static_cast<size_t>(centre)] : -1.0,
                                             spread};
          continue;
        }
        const double value = inputs_[c].scale.restore(centre);
        predictions[c][halves[half][i]] = {value,
                                           inputs_[c].scale.restore(centre + spread) - value};
      }
    }
  }
  return predictions;
}

}  // namespace askance::checking
