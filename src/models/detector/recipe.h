#pragma once

#include "askance/detector.h"
#include "trees/column_forest.h"

namespace askance {

// The scores that a row gets before they are pooled. Higher is stranger.
enum ViewScore : Index {
  kEncoderScore,        // the GP encoder's latent variance
  kRobustEncoderScore,  // the same, where only well-populated regions count as known
  kNeighbourScore,      // the distance to the nearest training rows
  kExtremeCellScore,    // the cell that is furthest out in its own column
  kCellRarityScore,     // how seldom the cells' exact values occur
  kWorstFitScore,       // the cell that the rest of the row predicts worst
  kTotalFitScore,       // how badly all the cells are predicted
  kViewScores,
};

// One way in which a row can be strange: a weighted sum of the views' evidence.
struct Verdict {
  std::vector<double> weights;  // of each ViewScore
  double offset = 0;
};

// How a GP encoder is set up. The squared lengthscale is always half of the total variance.
struct EncoderRecipe {
  // Inducing points lie in up to this many clusters, and a row uses those in and around its own.
  // More points found no more anomalies.
  Index max_clusters = 32;
  Index points_a_cluster = 48;
  Index local_points = 128;
  // Up to this many rows are their own inducing points, in one cluster.
  Index max_flat_points = 256;
  // The noise of an inducing point that stands for one row.
  double noise = 0.01;
  // The share of nearby points' own scores that is taken off, so that a sparse region is not held
  // to a dense one's bar.
  double local_share = 0.3;
  // What a change in a constant feature adds to the squared distance, in squared lengthscales.
  double change_distance = 2;
  // The metric whitens the scatter within this many clusters, shrunk by this much to the identity.
  Index metric_clusters = 32;
  double metric_shrinkage = 0.02;

  // The robust encoder sets aside this share of the rows, those with the rarest cells, and has few
  // points whose noise is this times the number of rows.
  double trimmed_share = 0.2;
  Index robust_points = 64;
  double robust_noise = 0.1;
};

struct CellRecipe {
  Index max_rows = 10'000;
  // Whether a number's values are counted, or only its tails are fitted.
  bool exact = true;
};

struct NeighbourRecipe {
  Index neighbours = 3;
  // Of the training rows, this share is kept, up to `max_rows`. Zero turns the view off.
  double kept_share = 1;
  Index max_rows = 10'000;
  // The rows that each is compared with.
  Index list_size = 0;
};

// Every choice that a Detector's fit makes. Whatever scoring needs of it is saved with the model.
struct DetectorRecipe {
  DetectorRecipe(const DetectorOptions& options, Index rows, Index variables);

  // The rows that a fit uses, of a table with this many features.
  static Index max_rows(Index features);
  // The share of a column's cells, at each end, that has no say in its scale.
  static double scale_trim(const DetectorOptions& options);

  // The training rows may hold anomalies, which must not shape the views.
  bool contaminated = false;
  bool local_encoder = true;
  EncoderRecipe encoder;
  CellRecipe cells;
  NeighbourRecipe neighbours;
  ForestRecipe forests;  // no trees turns the view off
  std::vector<Verdict> verdicts;
  // As ScoreMap::to_surprisal takes them. Beyond the strangest few rows in a thousand, a rank says
  // less than the score itself.
  double trusted_share = 0.005;
  std::vector<double> curvatures = std::vector<double>(kViewScores, 0.1);
  // As Calibrator::with_tail takes it.
  double min_decay = 1;

  // Every row is scored once by views that were fitted without its fold.
  Index folds = 0;
  // Otherwise the first fold's views are kept: they have had as many rows as they can use.
  bool refits = true;
  // Backtests train up to these quantiles of time. An earlier start would hardly resemble the fit.
  std::vector<double> origins = {0.5, 0.75};
};

}  // namespace askance
