#include "models/detector/conditional_view.h"

#include <map>

#include "compute/arithmetic.h"
#include "compute/view_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

// These many rows, or a share of a small table, only measure the forests' errors.
constexpr Index kMaxMeasuringRows = 400;
constexpr Index kRowsAMeasuringRow = 8;
constexpr double kBulkShare = 0.75;
constexpr double kUsualShare = 0.9;
constexpr double kLargeShare = 0.97;
// A column that is predicted exactly still has this spread, in its own deviations.
constexpr float kMinSpread = 0.01F;
// An error is judged by a mix of its leaves' spread and the column's mean one, with this share of
// the former. Leaves of a few rows can be narrow by chance, which one cell's verdict would feel and
// a sum over the row does not.
constexpr float kOwnShareAlone = 0.5F;
constexpr float kOwnShareInSum = 0.9F;
// The surprisal of an error beyond the large one is that of a generalised Pareto tail, which
// starts to fall as fast as the errors between the bulk and the large one do.
constexpr float kLargeSurprisal = 3.5F;  // -log(1 - kLargeShare)
constexpr float kInverseShape = 4;

float unit_of(float spread, float mean_spread, float own_share) {
  return own_share * spread + (1 - own_share) * mean_spread;
}

}  // namespace

void ConditionalView::Minorities::discount(View<float> own_errors, const float* cells) const {
  for (size_t k = 0; k < values.size(); ++k) {
    for (Index i = 0; i < own_errors.cols; ++i) {
      if (cells[i] == values[k]) own_errors[0][i] = std::max(own_errors[0][i] - errors[k], 0.F);
    }
  }
}

ConditionalView::Minorities ConditionalView::find_minorities(const Expectation& found,
                                                             const float* cells, float mean_spread,
                                                             float large_error) {
  std::map<float, std::vector<Index>> rows_of;
  for (Index i = 0; i < found.error.cols; ++i) {
    if (!std::isnan(found.error[0][i])) rows_of[cells[i]].push_back(i);
  }
  Minorities out;
  for (auto& [value, rows] : rows_of) {
    std::ranges::sort(rows, {}, [&](Index i) { return found.error[0][i]; });
    const Index middle = rows[(rows.size() - 1) / 2];
    const float error = found.error[0][middle];
    if (rows.size() < 2 ||
        error <= large_error * unit_of(found.spread[0][middle], mean_spread, kOwnShareAlone))
      continue;
    out.values.push_back(value);
    out.errors.push_back(error);
  }
  return out;
}

ConditionalView::ConditionalView(const Variables& variables, In<float> values,
                                 const ForestRecipe& recipe, Random random, ThreadPool& pool) {
  if (recipe.trees == 0 || variables.columns() < 2 || values.cols < 2 * kRowsAMeasuringRow) return;
  const Index measuring = std::min(kMaxMeasuringRows, values.cols / kRowsAMeasuringRow);
  models_ = ColumnModels(values.col_range(measuring, values.cols - measuring), variables.roles(),
                         recipe, random, pool);
  table_ = Matrix<float>(values.rows, kRows);
  minorities_.resize(values.rows);
  const ScratchScope scope;
  const In<float> unseen = values.left(measuring);
  const View<uint8_t> bins = models_.bin(unseen);
  for (Index v = 0; v < values.rows; ++v) {
    if (!variables[v].judged) continue;
    const ScratchScope each;
    const Expectation found = models_.predict(v, unseen, bins);
    const double spread = dot<float>(found.spread) / static_cast<double>(measuring);
    const float mean = table_[v][kMeanSpread] =
        (std::isnan(spread) ? 1 : static_cast<float>(spread)) + kMinSpread;
    std::vector<float> errors;
    for (Index i = 0; i < measuring; ++i) {
      const float error = found.error[0][i] / unit_of(found.spread[0][i], mean, kOwnShareAlone);
      if (!std::isnan(error)) errors.push_back(error);
    }
    std::ranges::sort(errors);
    const auto at = [&](double level) {
      return errors.empty() ? 1
                            : errors[static_cast<size_t>(
                                  std::ceil(level * static_cast<double>(errors.size() - 1)))];
    };
    table_[v][kUsualError] = std::max(at(kUsualShare), 1.F);
    table_[v][kLargeError] = std::max(at(kLargeShare), 2.F);
    const float large = table_[v][kLargeError];
    const auto decay = static_cast<float>(std::log((1 - kBulkShare) / (1 - kLargeShare)));
    table_[v][kSteepness] = decay / kInverseShape / std::max(1 - at(kBulkShare) / large, 0.35F);
    minorities_[v] = find_minorities(found, unseen[v], mean, large);
  }
}

ConditionalView::Scores ConditionalView::score(const Variables& variables, In<float> values,
                                               const Expected* expected) const {
  const Index n = values.cols;
  const Scores out{scratch_zeros<float>(variables.columns(), n), scratch_zeros<float>(1, n)};
  const ScratchScope scope;
  const View<uint8_t> bins = models_.bin(values);
  const View<float> work = scratch<float>(2, n);
  for (Index v = 0; v < values.rows; ++v) {
    if (!variables[v].judged) continue;
    const ScratchScope each;
    const Expectation found = models_.predict(v, values, bins);
    minorities_[v].discount(found.error, values[v]);
    const float mean = table_[v][kMeanSpread];
    for (Index i = 0; i < n; ++i) {
      const float spread = found.spread[0][i];
      const bool known = !std::isnan(found.error[0][i]);
      work[0][i] = known ? found.error[0][i] / unit_of(spread, mean, kOwnShareAlone) : 0;
      work[1][i] = known ? 1 + found.error[0][i] / unit_of(spread, mean, kOwnShareInSum) : 2;
    }
    Apply<float>{work.row(1), work.row(1), Function::kLog}.run();
    add(out.total, work.row(1));
    const float knee = 1 / table_[v][kLargeError];
    const float steepness = table_[v][kSteepness];
    const float tails[CellTails::kSize] = {
        0, kInverseShape, knee, kLargeSurprisal, steepness, knee, kLargeSurprisal, steepness};
    CellSurprisal<float>{work.row(0), work.row(0), tails}.run();
    float* column = out.surprisals[variables[v].column];
    for (Index i = 0; i < n; ++i) column[i] = std::max(column[i], work[0][i]);
    if (expected == nullptr) continue;
    copy(expected->surprisal.row(v), work.row(0));
    for (Index i = 0; i < n; ++i) {
      const float reach =
          table_[v][kUsualError] * unit_of(found.spread[0][i], mean, kOwnShareAlone);
      const float value = expected->value[v][i] = found.value[0][i];
      expected->low[v][i] = value - reach;
      expected->high[v][i] = value + reach;
    }
  }
  return out;
}

void ConditionalView::serialize(const Node& node, const Variables& variables) {
  models_.serialize(node, variables.size());
  if (empty()) return;
  node.tensor("table", table_, variables.size(), kRows);
  bool sound = true;
  node.list("minorities", minorities_, variables.size(), [&](const Node& item, Minorities& own) {
    item.floats("values", own.values);
    item.floats("errors", own.errors);
    sound &= own.values.size() == own.errors.size();
  });
  require(sound && std::ssize(minorities_) == variables.size(),
          "the model file is damaged: its minorities do not match its columns");
}

}  // namespace askance
