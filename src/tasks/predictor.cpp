#include "tasks/predictor.h"

#include "table/row_groups.h"

namespace askance {
namespace {

constexpr Index kMaxKeptBytes = Index{64} << 20;

}  // namespace

LabelledRows FittedPredictor::label(const Table& table, std::span<const double> y,
                                    const ModelOptions& options, bool may_warp, ThreadPool& pool) {
  LabelledRows labelled(table, y, may_warp);
  scale = labelled.scale;
  rows_without_target = labelled.left_out;
  map = FeatureMap(labelled.table, options, labelled.target, Random(options.seed).fork(0), pool);
  return labelled;
}

void FittedPredictor::serialize_target(const Node& node) {
  scale.serialize(node.child("target"));
  node.field("rows_without_target", rows_without_target);
}

View<double> standardised(const TargetScale& scale, std::span<const double> y) {
  const View<double> out = scratch<double>(1, std::ssize(y));
  std::ranges::transform(
      y, out[0], [&](double value) { return std::clamp(scale.standardise(value), -1e100, 1e100); });
  return out;
}

Predictor::Predictor(const Model& model) : Model(model) {
  require_kind<FittedPredictor>(*fitted_, "a model of a target");
}

Index Predictor::rows_without_target() const {
  return static_cast<const FittedPredictor&>(*fitted_).rows_without_target;
}

Distribution Predictor::predict(const Table& rows, const Runtime& runtime) const {
  const auto out = std::make_shared<PredictiveRows>();
  out->model = std::static_pointer_cast<const FittedPredictor>(fitted_);
  out->rows = rows.rows();
  out->keys.resize(rows.rows());
  const Index storage = Prediction::storage_rows(out->model->components());
  const Index columns = fitted_->map.schema().used_count();
  if (storage <= columns || storage * rows.rows() * Index{sizeof(double)} <= kMaxKeptBytes) {
    out->predictions = Matrix<double>(storage, rows.rows());
  } else {
    out->cells = Matrix<double>(columns, rows.rows());
  }
  for_tiles(
      *fitted_, rows, runtime,
      [&](In<double> cells, Index first) {
        hash_rows(&out->keys[first], cells);
        if (out->predictions) {
          out->model->predict(cells,
                              Prediction::over(out->predictions.col_range(first, cells.cols)));
        } else {
          copy(out->cells.col_range(first, cells.cols), cells);
        }
      },
      out->model->tile_rows(rows.rows()));
  return Distribution(out);
}

}  // namespace askance
