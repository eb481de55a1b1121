#include "models/detector/conditional_view.h"

#include "compute/arithmetic.h"
#include "compute/view_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

// These many rows, or a share of a small table, only measure the forests' errors.
constexpr Index kMaxMeasuringRows = 400;
constexpr Index kRowsAMeasuringRow = 8;
constexpr double kUsualShare = 0.9;

}  // namespace

ConditionalView::ConditionalView(const Variables& variables, In<float> values,
                                 const ForestRecipe& recipe, Random random, ThreadPool& pool) {
  if (recipe.trees == 0 || variables.columns() < 2 || values.cols < 2 * kRowsAMeasuringRow) return;
  const Index measuring = std::min(kMaxMeasuringRows, values.cols / kRowsAMeasuringRow);
  models_ = ColumnModels(values.col_range(measuring, values.cols - measuring), variables.roles(),
                         recipe, random, pool);
  table_ = Matrix<float>(values.rows, kRows);
  const ScratchScope scope;
  const In<float> unseen = values.left(measuring);
  const View<uint8_t> bins = models_.bin(unseen);
  const float het = 0.5F;
  for (Index v = 0; v < values.rows; ++v) {
    if (!variables[v].judged) continue;
    const ScratchScope each;
    const Expectation found = models_.predict(v, unseen, bins);
    const double spread = dot<float>(found.spread) / static_cast<double>(measuring);
    const float mean = table_[v][kMeanSpread] =
        (std::isnan(spread) ? 1 : static_cast<float>(spread)) + 0.01F;
    std::vector<float> errors;
    for (Index i = 0; i < measuring; ++i) {
      const float error = found.error[0][i] / (het * found.spread[0][i] + (1 - het) * mean);
      if (!std::isnan(error)) errors.push_back(error);
    }
    std::ranges::sort(errors);
    const auto at = [&](double level) {
      return errors.empty() ? 1
                            : errors[static_cast<size_t>(
                                  std::ceil(level * static_cast<double>(errors.size() - 1)))];
    };
    table_[v][kUsualError] = std::max(at(kUsualShare), 1.F);
    table_[v][kLargeError] = std::max(at(0.97), 2.F);
  }
}

ConditionalView::Scores ConditionalView::score(const Variables& variables, In<float> values,
                                               const Expected* expected) const {
  const Index n = values.cols;
  const Scores out{scratch_zeros<float>(variables.columns(), n), scratch_zeros<float>(1, n)};
  const ScratchScope scope;
  const View<uint8_t> bins = models_.bin(values);
  const View<float> work = scratch<float>(2, n);
  const float het = 0.5F;
  const float sumhet = 0.1F;
  for (Index v = 0; v < values.rows; ++v) {
    if (!variables[v].judged) continue;
    const ScratchScope each;
    const Expectation found = models_.predict(v, values, bins);
    const float mean = table_[v][kMeanSpread];
    for (Index i = 0; i < n; ++i) {
      const float spread = found.spread[0][i];
      const bool known = !std::isnan(found.error[0][i]);
      work[0][i] = known ? found.error[0][i] / (het * spread + (1 - het) * mean) : 0;
      work[1][i] = known ? 1 + found.error[0][i] / ((1 - sumhet) * spread + sumhet * mean) : 2;
    }
    Apply<float>{work.row(1), work.row(1), Function::kLog}.run();
    add(out.total, work.row(1));
    const float knee = 1 / table_[v][kLargeError];
    const float tails[CellTails::kSize] = {0, 4, knee, 3.5F, 1, knee, 3.5F, 1};
    CellSurprisal<float>{work.row(0), work.row(0), tails}.run();
    float* column = out.surprisals[variables[v].column];
    for (Index i = 0; i < n; ++i) column[i] = std::max(column[i], work[0][i]);
    if (expected == nullptr) continue;
    copy(expected->surprisal.row(v), work.row(0));
    for (Index i = 0; i < n; ++i) {
      const float reach = table_[v][kUsualError] * (het * found.spread[0][i] + (1 - het) * mean);
      const float value = expected->value[v][i] = found.value[0][i];
      expected->low[v][i] = value - reach;
      expected->high[v][i] = value + reach;
    }
  }
  return out;
}

void ConditionalView::serialize(const Node& node, const Variables& variables) {
  models_.serialize(node, variables.size());
  if (!empty()) node.tensor("table", table_, variables.size(), kRows);
}

}  // namespace askance
