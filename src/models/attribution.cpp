#include "models/attribution.h"

#include <numeric>

#include "compute/arithmetic.h"
#include "models/prediction.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kMaxLoadedRows = 1024;
// A background row has the cells of at least so many rows.
constexpr Index kMinStratumRows = 4;
// A table of up to so many columns has one in each block.
constexpr Index kFirstBlocks = 192;
// Enough to reach a single column among 50,000.
constexpr Index kHalvings = 8;
constexpr Index kHalvedBlocks = 16;

struct Block {
  Index first;
  Index count;
  double change = 0;
};

// With its words.
void copy_column(View<double> to, In<double> from, const Schema& schema, Index u) {
  const Index first = schema.first_word_row(u);
  const Index slots = schema.first_word_row(u + 1) - first;
  copy(to.row(u), from.row(u));
  copy(to.row_range(first, slots), from.row_range(first, slots));
}

}  // namespace

std::vector<double> permutation_importances(In<double> cells, In<double> others,
                                            const Schema& schema,
                                            const std::function<double(In<double>)>& change,
                                            ThreadPool& pool) {
  const Index columns = schema.used_count();
  const Index count = std::min(columns, kFirstBlocks);
  std::vector<Block> fresh(count);
  for (Index b = 0; b < count; ++b)
    fresh[b] = {b * columns / count, (b + 1) * columns / count - b * columns / count};
  std::vector<Block> blocks;
  for (Index round = 0; !fresh.empty(); ++round) {
    pool.for_each(std::ssize(fresh), [&](Index b) {
      const View<double> swapped = scratch_copy(cells);
      for (Index k = 0; k < fresh[b].count; ++k)
        copy_column(swapped, others, schema, fresh[b].first + k);
      fresh[b].change = change(swapped);
    });
    blocks.insert(blocks.end(), fresh.begin(), fresh.end());
    fresh.clear();
    const auto promise = [](const Block& block) {
      return block.count > 1 && block.change > 0 ? block.change : 0;
    };
    std::ranges::stable_sort(blocks, {}, promise);
    for (Index k = 0; k < kHalvedBlocks && round < kHalvings && promise(blocks.back()) > 0; ++k) {
      const Block whole = blocks.back();
      blocks.pop_back();
      fresh.push_back({whole.first, whole.count / 2});
      fresh.push_back({whole.first + whole.count / 2, whole.count - whole.count / 2});
    }
  }
  double total = 0;
  for (const Block& block : blocks) total += block.change;
  std::vector<double> shares(schema.columns().size());
  for (const Block& block : blocks) {
    for (Index u = block.first; u < block.first + block.count && total > 0; ++u)
      shares[schema.used()[u]] = block.change / total / static_cast<double>(block.count);
  }
  return shares;
}

Attributor::Attributor(In<double> cells, const Schema& schema, const Predict& predict,
                       Index count) {
  const ScratchScope scope;
  const View<double> predictions = scratch<double>(2, cells.cols);
  predict(cells, predictions[0]);
  std::vector<Index> order(cells.cols);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return predictions[0][i]; });
  std::vector<Index> picks(std::clamp<Index>(cells.cols / kMinStratumRows, 1, count));
  const auto stratum = [&](Index k) {
    return std::span(order.begin() + k * cells.cols / std::ssize(picks),
                     order.begin() + (k + 1) * cells.cols / std::ssize(picks));
  };
  const View<double> swapped = scratch_like(cells);
  for (Index k = 0; k < std::ssize(picks); ++k) {
    const std::span<Index> rows = stratum(k);
    for (Index u = 0; u < schema.used_count(); ++u) {
      for (Index r = 0; r < std::ssize(rows); ++r)
        copy_column(swapped.col_range(rows[r], 1),
                    cells.col_range(rows[(r + u) % std::ssize(rows)], 1), schema, u);
    }
  }
  // From each stratum, the new row that is nearest to the mean of the true ones.
  predict(swapped, predictions[1]);
  for (Index k = 0; k < std::ssize(picks); ++k) {
    double mean = 0;
    for (const Index i : stratum(k))
      mean += predictions[0][i] / static_cast<double>(stratum(k).size());
    picks[k] = std::ranges::min(stratum(k), {},
                                [&](Index i) { return std::abs(predictions[1][i] - mean); });
  }
  background_ = Matrix<double>(picked_columns<double>(swapped, picks));
}

double Attributor::baseline(const Predict& predict) const {
  const ScratchScope scope;
  const View<double> predictions = scratch<double>(1, background_.cols);
  predict(background_, predictions[0]);
  return dot<double>(predictions) / static_cast<double>(predictions.cols);
}

// Neighbours in the background take opposite orders, which cancels most of an order's effect.
void Attributor::explain(double* parts, In<double> row, const Schema& schema,
                         const Predict& predict) const {
  const ScratchScope scope;
  const Index columns = schema.used_count();
  const Index count = background_.cols;
  const auto column_at = [&](Index step, Index b) {
    return Random().fork(b / 2).permuted(b % 2 == 0 ? step : columns - 1 - step, columns);
  };
  const View<double> mixed = scratch_copy(background_.view());
  const View<double> before = scratch<double>(1, count);
  const View<double> after = scratch<double>(1, count);
  std::fill_n(parts, columns, 0.0);
  predict(mixed, before[0]);
  for (Index step = 0; step < columns; ++step) {
    for (Index b = 0; b < count; ++b)
      copy_column(mixed.col_range(b, 1), row, schema, column_at(step, b));
    predict(mixed, after[0]);
    for (Index b = 0; b < count; ++b)
      parts[column_at(step, b)] += (after[0][b] - before[0][b]) / static_cast<double>(count);
    copy<double>(before, after);
  }
}

// A file holds finite numbers only, so the missing cells are listed apart.
void Attributor::serialize(const Node& node, const Schema& schema) {
  Matrix<double> known = background_;
  std::vector<Index> missing;
  for (Index at = 0; at < known.rows * known.cols; ++at) {
    double& cell = known[at / known.cols][at % known.cols];
    if (std::isnan(cell)) missing.push_back(at);
    cell = std::isnan(cell) ? 0 : cell;
  }
  node.tensor("cells", known, schema.cell_rows());
  node.field("missing", missing);
  if (!node.loading()) return;
  require_between("the number of background rows", known.cols, 1, kMaxLoadedRows);
  for (Index r = 0; r < known.rows; ++r) {
    const bool is_word = r >= schema.used_count();
    if (!is_word && !schema.used_column(r).is_category()) continue;
    const double most = is_word ? 1e7 : static_cast<double>(schema.used_column(r).levels.size());
    for (const double cell : known.span(r))
      require_between("a level of the background", cell, is_word ? -1 : 0, most);
  }
  for (const Index at : missing) {
    require_between("a missing cell of the background", at, 0, known.rows * known.cols - 1);
    known[at / known.cols][at % known.cols] = kMissing;
  }
  background_ = std::move(known);
}

}  // namespace askance
