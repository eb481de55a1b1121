#include "models/detector/recipe.h"

#include "models/detector/encoder.h"

namespace askance {
namespace {

// These bound the time, the memory and the model file of a wide table, and let a narrow one spend
// the same on each row. All are counts for a whole table, and are divided among its variables.
constexpr Index kMaxFitCells = Index{1} << 25;
constexpr Index kMaxCountedCells = Index{1} << 17;
constexpr Index kMaxNeighbourCells = Index{1} << 19;
constexpr Index kMaxListCells = 6144;
constexpr Index kMaxForestCells = Index{1} << 18;
constexpr Index kMaxTrees = 192;

Verdict verdict(std::initializer_list<std::pair<ViewScore, double>> weights, double offset = 0) {
  Verdict out{std::vector<double>(kViewScores), offset};
  for (const auto& [view, weight] : weights) out.weights[view] = weight;
  return out;
}

// The weights were chosen on half of the benchmark's tables, where the optimum is broad. The first
// verdict is the consensus of the views. The others let one cell decide, given the rest or alone.
std::vector<Verdict> verdicts_after_normal_rows() {
  return {verdict({{kEncoderScore, 0.65},
                   {kNeighbourScore, 0.1},
                   {kExtremeCellScore, 0.05},
                   {kCellRarityScore, 0.25},
                   {kWorstFitScore, 0.35},
                   {kTotalFitScore, 0.2}}),
          verdict({{kWorstFitScore, 0.95}, {kTotalFitScore, 0.15}, {kEncoderScore, 0.1}}),
          verdict({{kExtremeCellScore, 1}, {kEncoderScore, 0.5}}, -1)};
}

// Here the local views count for less, since a clump of anomalies looks ordinary to them.
std::vector<Verdict> verdicts_among_unlabelled_rows() {
  return {verdict({{kEncoderScore, 0.45},
                   {kRobustEncoderScore, 0.45},
                   {kNeighbourScore, 0.05},
                   {kExtremeCellScore, 0.1},
                   {kCellTailsScore, 0.05},
                   {kWorstFitScore, 0.05},
                   {kTotalFitScore, 0.1}}),
          verdict({{kWorstFitScore, 0.8}, {kTotalFitScore, 0.15}, {kEncoderScore, 0.2}}),
          verdict({{kExtremeCellScore, 1}, {kRobustEncoderScore, 0.3}})};
}

}  // namespace

Index DetectorRecipe::max_rows(Index features) {
  return std::clamp<Index>(kMaxFitCells / features, 1000, kMaxEncoderRows);
}

DetectorRecipe::DetectorRecipe(const DetectorOptions& options, Index rows, Index variables)
    : contaminated(options.contaminated),
      verdicts(contaminated ? verdicts_among_unlabelled_rows() : verdicts_after_normal_rows()) {
  const bool fast = options.effort == Effort::kFast;
  // A small table feels each row that a fold takes away, and can afford many folds.
  folds = rows <= 500 ? 8 : rows <= 3000 && !fast ? 5 : 3;
  refits = contaminated || rows <= 15'000;
  cells.max_rows = std::clamp<Index>(kMaxCountedCells / variables, 256, cells.max_rows);
  neighbours.max_rows = std::clamp<Index>(kMaxNeighbourCells / variables, 64, neighbours.max_rows);
  neighbours.list_size = std::clamp<Index>(kMaxListCells / variables, 128, 768);
  forests.max_rows = std::clamp<Index>(kMaxForestCells / variables, 128, forests.max_rows);
  forests.trees = std::clamp<Index>(kMaxTrees / variables, 6, 16);
  if (contaminated) {
    // Anomalies vouch for each other unless a row is compared with many: about 50 here.
    neighbours.neighbours = 6;
    neighbours.kept_share = 0.125;
    forests.min_leaf_rows = 6;
    // Ranks in the top tenth may be those of anomalies, and say nothing of how far out they are.
    trusted_share = 0.1;
    curvature = 0.05;
  }
  if (fast) {
    cells.exact = false;
    neighbours.kept_share = 0;
    forests.trees = 0;
  }
}

}  // namespace askance
