#include "askance/drift.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "compute/kernel_rows.h"
#include "compute/product.h"
#include "models/detector/encoder.h"
#include "table/row_groups.h"
#include "tasks/fitted.h"
#include "tasks/options.h"

// Each column has its own one-dimensional kernel, as in the GP-VAE's additive kernel, and is
// compared by the mean similarity of its cells to a few inducing points. The Detector's score is
// compared too, for shifts between columns. Everything is learned on reference rows that are then
// set aside, so the other reference rows and the batch are exchangeable, and a permutation test is
// exact.
namespace askance {
namespace {

constexpr Index kMaxLearningRows = 2000;
constexpr Index kMaxTestedRows = 10'000;  // of each table
constexpr Index kMaxTestedCells = Index{1} << 22;
constexpr Index kMinReferenceRows = 6;
constexpr Index kShuffles = 1999;
constexpr Index kPoints = 9;
constexpr float kLengthscale = 0.2F;  // in ranks between 0 and 1

// (points, n): the RBF kernel between each value's rank and evenly spaced points. Ties share a
// rank.
void similarities(View<float> out, In<float> values) {
  const ScratchScope scope;
  std::vector<float> sorted(values[0], values[0] + values.cols);
  std::ranges::sort(sorted);
  const View<float> ranks = scratch_like(values);
  const View<float> points = scratch<float>(kPoints, 1);
  for (Index i = 0; i < values.cols; ++i) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), values[0][i]);
    ranks[0][i] = static_cast<float>((first - sorted.begin()) + (end - sorted.begin())) /
                  (2 * kLengthscale * static_cast<float>(values.cols));
  }
  for (Index m = 0; m < kPoints; ++m)
    points[m][0] = static_cast<float>(m) / ((kPoints - 1) * kLengthscale);
  AdditiveKernel<float>{out, points, ranks}.run();
}

// What is compared in one column, (rows of it, n), in scratch memory. The last two rows mark unseen
// levels and gaps.
View<float> describe(const ColumnModel& column, In<double> cells, In<float> features) {
  // Time always moves on, so only the time of day is compared.
  if (column.kind == ColumnKind::kTime)
    features = features.row_range(1, !column.cycles.empty() && column.cycles[0] < 1e5 ? 2 : 0);
  const View<float> out =
      scratch<float>((column.coded() ? features.rows : kPoints) + 2, cells.cols);
  column.coded() ? copy(out.top(features.rows), features)
                 : similarities(out.top(kPoints), features);
  for (Index i = 0; i < cells.cols; ++i) {
    if (std::isnan(cells[0][i])) fill(out.col_range(i, 1), 0);
    const bool unseen =
        column.is_category() && cells[0][i] == static_cast<double>(column.levels.size());
    out[out.rows - 2][i] = unseen ? 1 : 0;
    out[out.rows - 1][i] = std::isnan(cells[0][i]) ? 1 : 0;
  }
  return out;
}

// (1, n): the gaps in a used column of `schema`, for a column that the learning rows never fill.
View<float> describe_gaps(const Schema& schema, Index u, const Table& older, const Table& newer) {
  const View<float> out = scratch<float>(1, older.rows() + newer.rows());
  float* next = out[0];
  for (const Table* table : {&older, &newer}) {
    for (const double cell : MatchedTable(schema, *table).column(u))
      *next++ = std::isnan(cell) ? 1 : 0;
  }
  return out;
}

// (n, 1 + shuffles): weights whose product with a row is a difference of means. The first column is
// the true split.
Matrix<float> splits(Index reference, Index batch, Random random, ThreadPool& pool) {
  Matrix<float> out(reference + batch, 1 + kShuffles);
  pool.for_ranges(out.cols, 16, [&](Index first, Index count) {
    const View<float> block = scratch<float>(count, out.rows);
    for (Index s = 0; s < count; ++s) {
      Random own = random.fork(first + s);
      std::fill_n(block[s], reference, -1 / static_cast<float>(reference));
      std::fill_n(block[s] + reference, batch, 1 / static_cast<float>(batch));
      for (Index i = out.rows - 1; i > 0 && first + s > 0; --i)
        std::swap(block[s][i], block[s][own.below(i + 1)]);
    }
    transpose(out.col_range(first, count), block);
  });
  return out;
}

// The distance between the means under each split, standardised over the splits.
void measure(View<float> out, View<float> description, In<float> weights) {
  for (Index r = 0; r < description.rows; ++r) {
    const float shift = -description[r][0];  // leaves exact zeros in a row that is constant
    AffineRows<float>{description.row(r), description.row(r), nullptr, &shift}.run();
  }
  const View<float> differences = scratch<float>(description.rows, weights.cols);
  multiply(differences, description, weights);
  ColumnDots<float>{out[0], differences, differences}.run();
  for (float& value : out.span()) value = std::sqrt(value);
  const Extent extent(out);
  // Splits that tie exactly can differ by rounding.
  const double deviation = std::max(extent.deviation, 0.01 * extent.mean) + 1e-30;
  for (float& value : out.span()) value = static_cast<float>((value - extent.mean) / deviation);
}

// Where the tables overlap, the encoder finds the very rows that it learned from too ordinary. They
// are given the mean description, which counts for neither table.
void mute_learned_rows(View<float> description, In<double> cells, In<double> learned) {
  std::vector<uint64_t> keys(cells.cols);
  std::vector<uint64_t> known(learned.cols);
  hash_rows(keys.data(), cells);
  hash_rows(known.data(), learned);
  std::ranges::sort(known);
  const View<float> heard = scratch<float>(1, cells.cols);
  for (Index i = 0; i < cells.cols; ++i) {
    const auto [first, end] = std::equal_range(known.begin(), known.end(), keys[i]);
    heard[0][i] = end - first == 1 ? 0 : 1;  // a repeated row is as common in fresh tables
  }
  const double count = std::max(dot<float>(heard), 1.0);
  for (Index r = 0; r < description.rows; ++r) {
    const auto mean = static_cast<float>(dot<float>(description.row(r), heard) / count);
    for (Index i = 0; i < cells.cols; ++i)
      description[r][i] = heard[0][i] > 0 ? description[r][i] : mean;
  }
}

}  // namespace

Drift drift(const Table& reference, const Table& batch, const ModelOptions& options,
            const Runtime& runtime) {
  validate(options);
  require(reference.rows() >= kMinReferenceRows && batch.rows() >= 1, "at least ",
          kMinReferenceRows, " reference rows and 1 new row are needed, and there are ",
          reference.rows(), " and ", batch.rows());
  ThreadPool pool(runtime);
  const ScratchScope scope;
  const Random random(options.seed);
  const Index learning = std::min(reference.rows() / 3, kMaxLearningRows);
  const std::vector<Index> order =
      random.fork(0).choose(learning + kMaxTestedRows, reference.rows());
  const Table known = reference.select({order.begin(), order.begin() + learning});
  // Which columns are identifiers shows only in the whole reference.
  const Schema whole(reference, options, {}, random.fork(1), pool);
  ColumnOptions columns{{}, options.categorical};
  for (const ColumnModel& column : whole.columns()) {
    if (!column.used()) columns.ignore.push_back(column.name);
    if (column.used() && column.is_category()) columns.categorical.push_back(column.name);
  }
  const FeatureMap map(known, columns, {}, random.fork(1), pool);
  const Schema& schema = map.schema();
  const DetectorEncoder encoder = fit_encoder(map.encode_all(MatchedTable(schema, known), pool),
                                              map.info(), random.fork(2), pool);

  const Index most = std::clamp<Index>(kMaxTestedCells / map.features(), 500, kMaxTestedRows);
  const MatchedTable older(
      schema, reference.select({order.begin() + learning,
                                order.begin() + std::min(std::ssize(order), learning + most)}));
  const MatchedTable newer(schema, batch.select(random.fork(3).choose(most, batch.rows())));
  const Matrix<double> cells(schema.used_count(), older.rows() + newer.rows());
  const Matrix<float> features(map.features() + 1, cells.cols);  // and the score
  for (const MatchedTable* table : {&older, &newer}) {
    for_tiles(*table, pool, [&](View<double> tile, Index first) {
      first += table == &newer ? older.rows() : 0;
      const View<float> encoded = map.encode<float>(tile);
      copy(cells.col_range(first, tile.cols), tile);
      copy(features.top(encoded.rows).col_range(first, tile.cols), encoded);
      for (Index f = 0; f < encoded.rows; ++f) {
        if (schema.used_column(map.info()[f].column).kind == ColumnKind::kTime)
          fill(encoded.row(f), 0);
      }
      encoder.score(features[encoded.rows] + first, encoded);
    });
  }

  const Matrix<float> weights = splits(older.rows(), newer.rows(), random.fork(4), pool);
  const Matrix<float> statistics(whole.used_count() + 1, weights.cols);
  pool.for_each(statistics.rows, [&](Index w) {
    if (w < whole.used_count()) {
      const Index u = std::ranges::find(schema.used(), whole.used()[w]) - schema.used().begin();
      if (u == schema.used_count())
        return measure(statistics.row(w), describe_gaps(whole, w, older.table(), newer.table()),
                       weights);
      const ColumnModel& column = schema.used_column(u);
      return measure(statistics.row(w),
                     describe(column, cells.row(u),
                              features.row_range(schema.first_feature(u), column.width())),
                     weights);
    }
    const View<float> description = scratch<float>(kPoints, cells.cols);
    similarities(description, features.row(map.features()));
    mute_learned_rows(description, cells, MatchedTable(schema, known).cells(0, known.rows()));
    measure(statistics.row(w), description, weights);
  });

  // Comparing with the largest statistic of each split allows for the number of columns.
  std::vector<float> largest(weights.cols, -INFINITY);
  for (Index u = 0; u < statistics.rows; ++u) {
    std::ranges::transform(largest, statistics.span(u), largest.begin(), std::ranges::max);
  }
  const auto p_value = [&](float statistic) {
    return static_cast<double>(std::ranges::count_if(
               largest, [&](float other) { return other >= statistic - 1e-3F; })) /
           (1 + kShuffles);
  };
  Drift found{p_value(largest[0]), {}, {whole.columns().begin(), whole.columns().end()}};
  for (Index u = 0; u < whole.used_count(); ++u) {
    found.columns.push_back(
        {whole.used_column(u).name, statistics[u][0], p_value(statistics[u][0])});
  }
  std::ranges::stable_sort(found.columns, std::greater(), &ColumnDrift::statistic);
  return found;
}

}  // namespace askance
