#include "compute/arithmetic.h"
#include "table/level_codes.h"
#include "tasks/fitted_detector.h"

namespace askance {
namespace {

// On the Explainer's scale, where a cell at the edge of the ordinary has an attribution of one.
constexpr float kUnprecedentedAttribution = 100;
constexpr float kNoAttribution = 1e-6F;
// Shares follow this power of the surprisal, so that many ordinary cells do not hide a strange one.
constexpr float kSharpness = 3;

// One tile of an Explanation, by used column.
struct Tile {
  void put(Array& array, Index u, Index i, double value) const {
    array[first + i][schema.used()[u]] = value;
  }

  const Schema& schema;
  In<double> cells;
  Index first;
  Explanation& out;
};

// With forests, a column's part is its cell's surprisal by itself or given the rest, and half of
// the lesser. Of two cells that do not go together, the one that is also odd by itself then leads.
View<float> explain_by_forests(const FittedDetector& model, In<float> values, View<float> alone,
                               const Tile& tile) {
  const Variables& variables = model.variables;
  const ConditionalView& view = model.views.conditional;
  const auto blank = [&] { return scratch_zeros<float>(values.rows, values.cols); };
  const ConditionalView::Expected expected{blank(), blank(), blank(), blank()};
  const View<float> given = view.score(variables, values, &expected).surprisals;
  for (Index v = 0; v < values.rows; ++v) {
    const Variable& variable = variables[v];
    const Index u = variable.column;
    if (variable.kind == Variable::Kind::kMissing || variable.kind == Variable::Kind::kPhase)
      continue;
    const Index predictor = variable.judged ? view.main_predictor(v) : -1;
    for (Index i = 0; i < values.cols; ++i) {
      // A time has several variables. The one that fits worst speaks for it, unless it is far out.
      const bool speaks = variables.is_first(v) || (expected.surprisal[v][i] >= given[u][i] &&
                                                    2 * given[u][i] >= alone[u][i]);
      const auto cell = [&](In<float> part) {
        return variable.restore(variable.judged ? part[v][i] : 0, tile.cells, i);
      };
      if (!speaks || !std::isfinite(cell(expected.value))) continue;
      tile.put(tile.out.typical, u, i, cell(expected.value));
      const bool ranged = variable.judged && variable.levels == 0;
      tile.put(tile.out.low, u, i, ranged ? cell(expected.low) : kMissing);
      tile.put(tile.out.high, u, i, ranged ? cell(expected.high) : kMissing);
    }
    if (tile.first == 0 && variables.is_first(v) && predictor >= 0)
      tile.out.main_predictors[tile.schema.used()[u]] =
          tile.schema.used()[variables[predictor].column];
  }
  for (Index u = 0; u < alone.rows; ++u) {
    for (Index i = 0; i < alone.cols; ++i) {
      const auto [lesser, greater] = std::minmax({std::max(alone[u][i], 0.F), given[u][i]});
      alone[u][i] = std::pow(greater + lesser / 2, kSharpness);
    }
  }
  return alone;
}

// Without them, the encoder's Explainer compares the row with the normal rows most like it.
View<float> explain_by_encoder(const FittedDetector& model, In<float> values, In<float> alone,
                               const Tile& tile) {
  const EncoderView& view = model.views.encoder;
  const FeatureLayout& layout = view.layout();
  const auto [attribution, typical] =
      view.explainer().explain(view.encode(model.variables, values), layout);
  const float unprecedented = model.views.cells.unprecedented();
  for (Index u = 0; u < alone.rows; ++u) {
    const Variable& variable = model.variables.first_of(u);
    const View<float> features = typical.row_range(layout.first[u], layout.width(u));
    for (Index i = 0; i < alone.cols; ++i) {
      const double value =
          layout.is_category[u]
              ? static_cast<double>(likeliest_level(features.col_range(i, 1), variable.levels))
              : features[0][i];
      tile.put(tile.out.typical, u, i, variable.restore(value, tile.cells, i));
      if (std::isnan(tile.cells[u][i])) attribution[u][i] = 0;
      if (alone[u][i] > unprecedented - 1) attribution[u][i] += kUnprecedentedAttribution;
    }
  }
  return attribution;
}

}  // namespace

Explanation FittedDetector::explain(const Table& rows, const Runtime& runtime) const {
  const Schema& schema = map.schema();
  const Index width = std::ssize(schema.columns());
  Explanation out{{rows.rows(), width}, {rows.rows(), width}};
  std::ranges::fill(out.typical.values, kMissing);
  out.low = out.high = out.typical;
  out.main_predictors.assign(width, -1);
  const bool has_forests = !views.conditional.empty();
  for_tiles(
      *this, rows, runtime,
      [&](In<double> cells, Index first) {
        const Tile tile{schema, cells, first, out};
        const View<float> values = values_of(cells);
        const View<float> alone = views.cells.score(variables, values).surprisals;
        const View<float> parts = has_forests ? explain_by_forests(*this, values, alone, tile)
                                              : explain_by_encoder(*this, values, alone, tile);
        const View<float> sums = scratch<float>(1, cells.cols);
        ColumnDots<float>{sums[0], parts}.run();
        for (Index i = 0; i < cells.cols; ++i) {
          const float share = sums[0][i] > kNoAttribution ? 1 / sums[0][i] : 0;
          for (Index u = 0; u < cells.rows; ++u)
            tile.put(out.contribution, u, i, share * parts[u][i]);
        }
      },
      has_forests ? std::min<Index>(views.tile_rows(rows.rows()), 4 * kTileRows) : kTileRows / 2);
  return out;
}

}  // namespace askance
