#include "models/detector/cell_view.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/sorted_search.h"
#include "compute/view_rows.h"
#include "store/archive.h"

namespace askance {
namespace {

enum : size_t { kMissingEntry, kUnreadableEntry, kFirstLevelEntry };

// The rows that a kind of cell counts for if training had none.
constexpr double kUnseenRows = 1e-5;
// Where fewer rows than this share bring a new level, one is more likely a fault than its turn.
constexpr double kUsualNewShare = 0.005;
// Unreadable cells are faults, unless a column has so many that they are its custom.
constexpr double kCustomaryShare = 0.02;
// A side's tail starts at this quantile of its cells, beyond any clump of a few percent, and falls
// as fast as the stretch from the lower quantile does.
constexpr double kKnee = 0.9;
constexpr double kBelowKnee = 0.7;
// Where those two tie, the tail's scale is this share of the way to the knee.
constexpr double kMinTailScale = 0.15;
// No knee is nearer to the median than this share of the usual distance from it.
constexpr float kMinReach = 0.1F;
// A generalised Pareto tail of this shape is heavy enough for real columns.
constexpr float kTailShape = 0.25F;

bool is_unreadable_value(float value) {
  return std::bit_cast<uint32_t>(value) == std::bit_cast<uint32_t>(kUnreadableValue);
}

float surprisal_of(double rows, double all) {
  return static_cast<float>(-std::log((rows + kUnseenRows) / (all + kUnseenRows)));
}

// `reaches` are the sorted distances from the median of the cells on one side of it, and `usual` is
// their median on both sides.
void fit_side(float* out, const std::vector<float>& reaches, double all, float usual) {
  const auto at = [&](double level) {
    return reaches.empty()
               ? 0
               : reaches[static_cast<size_t>(level * static_cast<double>(reaches.size() - 1))];
  };
  const float knee = std::max({at(kKnee), kMinReach * usual, 1e-6F});
  const auto beyond = static_cast<double>(reaches.end() - std::ranges::lower_bound(reaches, knee));
  const double fall = (knee - at(kBelowKnee)) / std::log((1 - kBelowKnee) / (1 - kKnee));
  // A side of a few cells says little about its own scale.
  const double borrowed = usual / std::sqrt(1 + static_cast<double>(reaches.size()));
  out[CellTails::kInverseKnee] = 1 / knee;
  out[CellTails::kAtKnee] = surprisal_of(std::max(beyond, 0.5), all);
  out[CellTails::kSteepness] =
      static_cast<float>(kTailShape * knee / std::max({fall, kMinTailScale * knee, borrowed}));
}

std::vector<float> fit_tails(const std::vector<float>& sorted) {
  std::vector<float> tails(CellTails::kSize);
  const float median = tails[CellTails::kMedian] = sorted[sorted.size() / 2];
  tails[CellTails::kInverseShape] = 1 / kTailShape;
  std::vector<float> sides[2];
  for (const float value : sorted) {
    if (value != median) sides[value > median ? 1 : 0].push_back(std::abs(value - median));
  }
  std::ranges::reverse(sides[0]);
  std::vector<float> both;
  std::ranges::merge(sides[0], sides[1], std::back_inserter(both));
  for (const Index side : {0, 1}) {
    fit_side(&tails[CellTails::kSides + side * CellTails::kSideSize], sides[side],
             static_cast<double>(sorted.size()), both.empty() ? 0 : both[both.size() / 2]);
  }
  return tails;
}

}  // namespace

CellView::Marginal CellView::fit(const Variable& variable, std::span<const float> values,
                                 const CellRecipe& recipe) {
  const auto all = static_cast<double>(values.size());
  const auto missing =
      static_cast<double>(std::ranges::count_if(values, [](float x) { return std::isnan(x); }));
  const auto unreadable = static_cast<double>(std::ranges::count_if(values, is_unreadable_value));
  Marginal out{{surprisal_of(missing, all),
                surprisal_of(unreadable > kCustomaryShare * all ? unreadable : 0, all)}};
  if (variable.levels == 0) {
    std::vector<float> sorted;
    for (size_t i = 0; i < values.size() && std::ssize(sorted) < recipe.max_rows; ++i) {
      if (!std::isnan(values[i])) sorted.push_back(values[i]);
    }
    if (sorted.empty() || variable.kind == Variable::Kind::kPhase) return out;
    std::ranges::sort(sorted);
    out.tails = fit_tails(sorted);
    for (size_t i = 0; i < sorted.size() && variable.judged && recipe.exact; ++i) {
      if (i > 0 && sorted[i] == sorted[i - 1]) continue;
      out.values.push_back(sorted[i]);
      out.counts.push_back(static_cast<float>(i));
    }
    if (!out.values.empty()) out.counts.push_back(static_cast<float>(sorted.size()));
    return out;
  }
  std::vector<Index> counts(variable.levels + 1);
  for (const float level : values) {
    if (!std::isnan(level)) ++counts[static_cast<size_t>(level)];
  }
  // Training rows that were alone in their level count as unseen, and tell the chance of that
  // (Good, 1953). Left out in turn, any other row finds one row fewer in its level.
  const Index alone = std::exchange(counts.back(), 0);
  std::vector<Index> sorted = counts;
  std::ranges::sort(sorted);
  std::vector<Index> rows_up_to(sorted.size());
  std::partial_sum(sorted.begin(), sorted.end(), rows_up_to.begin());
  for (const Index count : counts) {
    const Index as_rare =
        alone + rows_up_to[std::ranges::upper_bound(sorted, count + 1) - sorted.begin() - 1];
    out.surprisals.push_back(surprisal_of(static_cast<double>(as_rare), all));
    out.rarities.push_back(-std::log(2 * static_cast<float>(count) + 1));
  }
  const double usual = std::min(static_cast<double>(alone) / (kUsualNewShare * all), 1.0);
  out.surprisals.back() = surprisal_of(static_cast<double>(alone) * usual * usual, all);
  return out;
}

CellView::CellView(const Variables& variables, In<float> values, const CellRecipe& recipe,
                   ThreadPool& pool)
    : marginals_(variables.size()),
      unprecedented_(surprisal_of(0, static_cast<double>(values.cols))) {
  pool.for_each(variables.size(),
                [&](Index v) { marginals_[v] = fit(variables[v], values.span(v), recipe); });
}

// A fitted tail misses a hard edge, and knows nothing of repeats.
void CellView::count_exactly(View<float> surprisals, View<float> rarity, const Marginal& marginal,
                             const float* values) {
  const ScratchScope scope;
  const Index n = rarity.cols;
  const std::vector<float>& known = marginal.values;
  const float all = marginal.counts.back();
  const float unit = 1 / (all + 0.5F);
  const View<float> shares = scratch<float>(2, n);
  count_below(known, std::span(values, n), [&](size_t i, size_t below) {
    const bool seen = known[std::min(below, known.size() - 1)] == values[i];
    const float lower = marginal.counts[below];
    const float upper = marginal.counts[std::min(below + (seen ? 1 : 0), known.size())];
    shares[0][i] = (std::min(upper, all - lower) + 0.5F) * unit;
    shares[1][i] = 2 * (upper - lower) + 1;
  });
  Apply<float>{shares, shares, Function::kLog}.run();
  add(rarity, shares.row(1), -1);
  for (Index i = 0; i < n; ++i) surprisals[0][i] = std::max(surprisals[0][i], -shares[0][i]);
}

CellView::Scores CellView::score(const Variables& variables, In<float> values) const {
  const Index n = values.cols;
  const Scores out{scratch<float>(variables.columns(), n), scratch_zeros<float>(1, n)};
  const ScratchScope scope;
  const View<float> spare = scratch<float>(1, n);
  constexpr float kNone = -100;
  for (Index v = 0; v < variables.size(); ++v) {
    const Variable& variable = variables[v];
    const Marginal& marginal = marginals_[v];
    const bool first = variables.is_first(v);
    const View<float> column = out.surprisals.row(variable.column);
    const View<float> own = first ? column : spare;
    const float* value = values[v];
    if (variable.levels > 0) {
      for (Index i = 0; i < n; ++i) {
        if (std::isnan(value[i])) continue;
        const auto level = static_cast<size_t>(value[i]);
        own[0][i] = marginal.surprisals[kFirstLevelEntry + level];
        out.rarity[0][i] += marginal.rarities.empty() ? 0 : marginal.rarities[level];
      }
    } else if (marginal.tails.empty()) {
      fill(own, kNone);
    } else {
      CellSurprisal<float>{own, values.row(v), marginal.tails.data()}.run();
      if (!marginal.values.empty()) count_exactly(own, out.rarity, marginal, value);
    }
    const bool has_missing = std::isnan(dot<float>(values.row(v)));
    for (Index i = 0; i < n && has_missing && first; ++i) {
      if (std::isnan(value[i]))
        own[0][i] =
            marginal.surprisals[is_unreadable_value(value[i]) ? kUnreadableEntry : kMissingEntry];
    }
    for (Index i = 0; i < n && !first; ++i)
      column[0][i] = std::max(column[0][i], std::isnan(value[i]) ? kNone : own[0][i]);
  }
  return out;
}

void CellView::serialize(const Node& node, const Variables& variables) {
  node.field("unprecedented", unprecedented_);
  node.list("marginals", marginals_, variables.size(), [](const Node& item, Marginal& marginal) {
    item.floats("surprisals", marginal.surprisals);
    item.floats("tails", marginal.tails);
    item.floats("rarities", marginal.rarities);
    item.floats("values", marginal.values);
    item.floats("counts", marginal.counts);
  });
  bool sound = std::ssize(marginals_) == variables.size();
  for (Index v = 0; sound && v < variables.size(); ++v) {
    const auto& [surprisals, tails, rarities, values, counts] = marginals_[v];
    const size_t levels = variables[v].levels > 0 ? variables[v].levels + 1 : 0;
    sound = surprisals.size() == kFirstLevelEntry + levels &&
            (tails.empty() || tails.size() == CellTails::kSize) &&
            (rarities.empty() || rarities.size() == levels) &&
            (values.empty() || counts.size() == values.size() + 1);
  }
  require(sound, "the model file is damaged: its view of cells does not match its columns");
}

}  // namespace askance
