#include "models/detector/recipe.h"

#include "models/detector/encoder.h"
#include "table/normalising_scale.h"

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
  return {verdict({{kEncoderScore, 0.9},
                   {kNeighbourScore, 0.2},
                   {kExtremeCellScore, 0.1},
                   {kCellRarityScore, 0.4},
                   {kWorstFitScore, 0.1},
                   {kTotalFitScore, 0.45}},
                  0.7),
          verdict({{kWorstFitScore, 0.8}, {kTotalFitScore, 0.5}, {kEncoderScore, 0.7}}, 0.3),
          verdict({{kExtremeCellScore, 1.3}, {kWorstFitScore, 0.3}, {kEncoderScore, 0.7}}, -0.7)};
}

// Here the local views count for less, since a clump of anomalies looks ordinary to them.
std::vector<Verdict> verdicts_among_unlabelled_rows() {
  return {
      verdict({{kEncoderScore, 0.15},
               {kRobustEncoderScore, 0.95},
               {kNeighbourScore, 0.25},
               {kExtremeCellScore, 0.2},
               {kCellRarityScore, 0.5},
               {kWorstFitScore, 0.05}},
              0.2),
      verdict({{kWorstFitScore, 0.5}, {kTotalFitScore, 0.55}, {kEncoderScore, 1}}, -0.2),
      verdict({{kExtremeCellScore, 1}, {kRobustEncoderScore, 0.75}, {kEncoderScore, 0.3}}, 0.35)};
}

}  // namespace

Index DetectorRecipe::max_rows(Index features) {
  return std::clamp<Index>(kMaxFitCells / features, 1000, kMaxEncoderRows);
}

// A tenth of an unlabelled table may be anomalies, all at one end.
double DetectorRecipe::scale_trim(const DetectorOptions& options) {
  return options.contaminated ? 0.12 : NormalisingScale::kUsualTrim;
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
    // Anomalies vouch for each other unless a row is compared with many: about 200 here.
    neighbours.neighbours = 12;
    neighbours.kept_share = 0.06;
    forests.min_leaf_rows = 10;
    // The top ranks may all be those of anomalies, and say nothing of how far out they are.
    trusted_share = 0.15;
    // Three views count against whatever is uncommon, a holiday too. They flatten soon, so they
    // order the rows but flag none by themselves.
    for (const ViewScore view : {kRobustEncoderScore, kNeighbourScore, kCellRarityScore})
      curvatures[view] = 0.55;
    for (const ViewScore view : {kExtremeCellScore, kWorstFitScore, kTotalFitScore})
      curvatures[view] = 0.023;
    // The ordinary rows of real tables have a longer tail than their bulk suggests.
    min_decay = 2.15;
    // An inducing point may stand for an anomaly, so it is trusted less.
    encoder.noise = 0.03;
  }
  if (fast) {
    cells.exact = false;
    neighbours.kept_share = 0;
    forests.trees = 0;
  }
}

}  // namespace askance
