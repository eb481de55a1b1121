#pragma once

#include "askance/detector.h"
#include "models/detector/feedback.h"
#include "models/detector/pooling.h"
#include "models/detector/views.h"
#include "tasks/fitted.h"

namespace askance {

// A row must not vouch for itself. So the strangest training rows are known by a hash of their
// cells, and keep the scores that they got while they were held out.
struct RememberedRows {
  // Overwrites the scores of the rows whose keys it knows.
  void recall(double* out, std::span<const uint64_t> rows) const;
  void serialize(const Node& node);

  std::vector<uint64_t> keys;  // sorted
  std::vector<double> scores;
};

// Rows that are later than all the training rows are less like them than a random row is. Their
// scores are lowered by as much as those of backtests had to be.
struct LaterRows {
  void adjust(double* scores, const double* times, Index count) const;
  void serialize(const Node& node, Index columns);

  Index column = -1;  // the used one that orders the rows, if any
  double latest = 0;
  ScoreMap map;
};

struct FittedDetector : Fitted {
  std::string kind() const override { return "Detector"; }
  void serialize_options(const Node& node) override;
  void serialize(const Node& node, ThreadPool& pool) override;
  Index stored_rows() const override { return views.stored_rows(); }

  // Returns the training rows' scores, if the fit is contaminated.
  std::vector<double> fit(const Dataset& data, ThreadPool& pool);
  std::vector<double> score(const MatchedTable& table, ThreadPool& pool) const;
  Explanation explain(const Table& rows, const Runtime& runtime) const;

  // The variables of a tile of cells, in scratch memory.
  View<float> values_of(In<double> cells) const;

  DetectorOptions options;
  Variables variables;
  Views views;
  Pooling pooling;
  Feedback feedback;
  LaterRows later;
  RememberedRows remembered;
  Calibrator calibrator;
};

}  // namespace askance
