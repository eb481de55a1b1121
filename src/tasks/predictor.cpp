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

PredictiveRows::PredictiveRows(std::shared_ptr<const FittedPredictor> model, Index rows,
                               bool keeps_cells)
    : model(std::move(model)),
      rows(rows),
      keeps_cells(keeps_cells),
      kept(keeps_cells ? this->model->map.schema().cell_rows()
                       : Prediction::storage_rows(this->model->components()),
           rows),
      keys(rows),
      relations(rows) {}

Predictor::Predictor(const Model& model) : Model(model) {
  require_kind<FittedPredictor>(*fitted_, "a model of a target");
}

Index Predictor::rows_without_target() const {
  return static_cast<const FittedPredictor&>(*fitted_).rows_without_target;
}

Distribution Predictor::predict(const Table& rows, const Runtime& runtime) const {
  const auto model = std::static_pointer_cast<const FittedPredictor>(fitted_);
  const Index storage = Prediction::storage_rows(model->components());
  const bool keeps_cells = storage > model->map.schema().cell_rows() &&
                           storage * rows.rows() * Index{sizeof(double)} > kMaxKeptBytes;
  const auto out = std::make_shared<PredictiveRows>(model, rows.rows(), keeps_cells);
  model->for_worded_tiles(
      rows, runtime, model->tile_rows(rows.rows()), [&](In<double> cells, Index first) {
        hash_rows(&out->keys[first], cells);
        model->relate(&out->relations[first], cells);
        const View<double> kept = out->kept.col_range(first, cells.cols);
        keeps_cells ? copy(kept, cells) : model->predict(cells, Prediction::over(kept));
      });
  return Distribution(out);
}

}  // namespace askance
