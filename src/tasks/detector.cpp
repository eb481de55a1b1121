
#include "compute/scratch.h"
#include "compute/sorted_search.h"
#include "table/row_groups.h"
#include "tasks/fitted_detector.h"
#include "tasks/options.h"

namespace askance {
namespace {

// Evidence is a logarithm, so no score comes near this.
constexpr double kBeyondAnyScore = 1e30;

const FittedDetector& detector_of(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedDetector&>(*fitted);
}

}  // namespace

void RememberedRows::recall(double* out, std::span<const uint64_t> rows) const {
  if (keys.empty()) return;
  count_below(keys, rows, [&](size_t i, size_t below) {
    if (below < keys.size() && keys[below] == rows[i]) out[i] = scores[below];
  });
}

void RememberedRows::serialize(const Node& node) {
  node.field("remembered_rows", keys);
  node.field("remembered_scores", scores);
  require(keys.size() == scores.size(),
          "the model file is damaged: its remembered rows do not add up");
}

void LaterRows::adjust(double* scores, const double* times, Index count) const {
  for (Index i = 0; i < count; ++i) scores[i] = times[i] > latest ? map(scores[i]) : scores[i];
}

void LaterRows::serialize(const Node& node, Index columns) {
  node.bounded("column", column, -1, columns - 1);
  if (column < 0) return;
  node.field("latest", latest);
  map.serialize(node);
}

void serialize(const Node& node, DetectorOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  node.field("alpha", options.alpha);
  require_share("alpha", options.alpha);
  node.field("contaminated", options.contaminated);
  node.choice("effort", options.effort, {"fast", "default"});
}

void FittedDetector::serialize_options(const Node& node) { askance::serialize(node, options); }

void FittedDetector::serialize(const Node& node, ThreadPool& pool) {
  variables.serialize(node, map.schema());
  views.serialize(node.child("views"), variables, pool);
  pooling.serialize(node.child("pooling"));
  feedback.serialize(node.child("feedback"), variables.size());
  later.serialize(node.child("later"), variables.columns());
  remembered.serialize(node);
  calibrator.serialize(node.child("calibration"));
}

View<float> FittedDetector::values_of(In<double> cells) const {
  const View<float> values = scratch<float>(variables.size(), cells.cols);
  variables.compute(values, cells);
  return values;
}

std::vector<double> FittedDetector::score(const MatchedTable& table, ThreadPool& pool) const {
  std::vector<double> out(table.rows());
  pool.expect(static_cast<double>(table.rows()));
  pool.for_ranges(table.rows(), views.tile_rows(table.rows()), [&](Index first, Index count) {
    const View<float> values = scratch<float>(variables.size(), count);
    const std::span<uint64_t> keys = scratch_records<uint64_t>(count);
    const View<double> times = scratch<double>(1, count);
    // Cells are read in short runs, which stay in the cache whichever way the table is laid out.
    for (Index done = 0; done < count; done += kTileRows) {
      const ScratchScope scope;
      const View<double> cells = table.cells(first + done, std::min(kTileRows, count - done));
      variables.compute(values.col_range(done, cells.cols), cells);
      hash_rows(&keys[done], cells);
      if (later.column >= 0) copy(times.col_range(done, cells.cols), cells.row(later.column));
    }
    const View<float> scores = scratch<float>(kViewScores, count);
    views.score(scores, variables, values);
    pooling.pool(&out[first], scores);
    feedback.adjust(&out[first], values);
    if (later.column >= 0) later.adjust(&out[first], times[0], count);
    remembered.recall(&out[first], keys);
    pool.advance(static_cast<double>(count));
  });
  return out;
}

std::shared_ptr<Fitted> blank_detector() { return std::make_shared<FittedDetector>(); }

Detector::Detector(const Model& model) : Model(model) {
  require_kind<FittedDetector>(*fitted_, "a Detector");
  if (!alpha_) alpha_ = detector_of(fitted_).options.alpha;
}

DetectorFit Detector::fit(const Table& rows, const DetectorOptions& options,
                          const Runtime& runtime) {
  return fit(Dataset{rows}, options, runtime);
}

DetectorFit Detector::fit(const Dataset& data, const DetectorOptions& options,
                          const Runtime& runtime) {
  require(options.effort != Effort::kThorough,
          "effort must be one of 'fast', 'default', not 'thorough'");
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedDetector>();
  fitted->options = options;
  std::vector<double> scores = fitted->fit(data, pool);
  return {Detector(Model(fitted)), std::move(scores)};
}

std::vector<double> Detector::anomaly_score(const Table& rows, const Runtime& runtime) const {
  ThreadPool pool(runtime);
  return detector_of(fitted_).score(MatchedTable(fitted_->map.schema(), rows), pool);
}

std::vector<double> Detector::p_values(std::span<const double> scores) const {
  std::vector<double> out(scores.size());
  std::ranges::transform(scores, out.begin(), [&](double score) {
    return detector_of(fitted_).calibrator.p_value(score);
  });
  return out;
}

double Detector::threshold() const {
  return alpha() < smallest_p_value() ? kBeyondAnyScore
                                      : detector_of(fitted_).calibrator.threshold(alpha());
}

double Detector::smallest_p_value() const {
  return detector_of(fitted_).calibrator.smallest_p_value();
}

Detector Detector::with_alpha(double alpha) const {
  require_share("alpha", alpha);
  Detector changed = *this;
  changed.alpha_ = alpha;
  return changed;
}

Explanation Detector::explain(const Table& rows, const Runtime& runtime) const {
  return detector_of(fitted_).explain(rows, runtime);
}

Array Detector::embed(const Table& rows, const Runtime& runtime) const {
  const FittedDetector& self = detector_of(fitted_);
  const EncoderView& encoder = self.views.encoder;
  Array out(rows.rows(), 2);
  for_tiles(self, rows, runtime, [&](In<double> cells, Index first) {
    put_rows(out, first,
             encoder.explainer().embed(encoder.encode(self.variables, self.values_of(cells))));
  });
  return out;
}

}  // namespace askance
