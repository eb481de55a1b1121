#include "models/classes/level_neighbours.h"

#include "compute/scratch.h"
#include "store/archive.h"

namespace askance {
namespace {

struct NeighbourRecipe {
  // With fewer levels, trees can afford a branch for each.
  Index min_levels = 33;
  // These bound the model's size and the time to predict. In more dimensions than `max_numbers`,
  // the few rows of a level are all equally far.
  Index max_columns = 4;
  Index max_numbers = 8;
  size_t max_rows = 32'768;
  size_t max_level_rows = 128;
};
constexpr NeighbourRecipe kRecipe;
// The r-th nearest of so many has a vote of 1 / r.
constexpr Index kNeighbours = 4;
constexpr const char* kDamaged = "the model file is damaged: its neighbours do not add up";

}  // namespace

LevelNeighbours::LevelNeighbours(const Examples& examples, std::span<const FeatureInfo> info,
                                 std::span<const Index> rows)
    : encodings_(examples.shape.encodings()) {
  const ScratchScope scope;
  const InputShape& shape = examples.shape;
  for (const TokenColumn& column : shape.columns) {
    if (column.width > 0 && column.size >= kRecipe.min_levels &&
        std::ssize(columns_) < kRecipe.max_columns)
      columns_.push_back({column.first_slot, std::vector<Index>(column.size)});
  }
  for (Index f = 0; f < std::ssize(info); ++f) {
    if (!info[f].coded) numbers_.push_back(f);
  }
  if (columns_.empty() || numbers_.empty() || std::ssize(numbers_) > kRecipe.max_numbers) {
    *this = LevelNeighbours();
    return;
  }
  rows = rows.first(std::min(rows.size(), kRecipe.max_rows));
  const View<float> kept = examples.rows.gather(rows);
  for (const Index f : numbers_) binnings_.emplace_back(kept.span(f));
  const View<float> ranks = ranks_of(kept);
  for (LevelRows& column : columns_) {
    std::vector<std::vector<Index>> of_level(column.ends.size());
    for (Index i = 0; i < kept.cols; ++i) {
      const float level = shape.inputs_of(kept).tokens[column.slot][i];
      if (level >= 0 && of_level[static_cast<size_t>(level)].size() < kRecipe.max_level_rows)
        of_level[static_cast<size_t>(level)].push_back(i);
    }
    for (size_t level = 0; level < of_level.size(); ++level) {
      for (const Index i : of_level[level]) {
        column.labels.push_back(kept[shape.target()][i]);
        column.keys.push_back(examples.keys[rows[i]]);
        column.ranks.insert(column.ranks.end(), ranks[i], ranks[i] + ranks.cols);
      }
      column.ends[level] = std::ssize(column.labels);
    }
  }
}

View<float> LevelNeighbours::ranks_of(In<float> features) const {
  const View<float> ranks = scratch<float>(features.cols, std::ssize(numbers_));
  uint8_t* bins = scratch<uint8_t>(1, features.cols)[0];
  for (Index j = 0; j < ranks.cols; ++j) {
    binnings_[j].apply(bins, features.span(numbers_[j]));
    for (Index i = 0; i < ranks.rows; ++i) ranks[i][j] = bins[i];
  }
  return ranks;
}

void LevelNeighbours::describe(View<float> out, const LevelRows& column, Index level,
                               const float* ranks, const uint64_t* key) const {
  const Index numbers = std::ssize(numbers_);
  // Distances and labels, the nearest first, with room for a newcomer.
  std::pair<float, float> nearest[kNeighbours + 1];
  Index found = 0;
  for (Index row = level > 0 ? column.ends[level - 1] : 0; row < column.ends[level]; ++row) {
    if (key != nullptr && column.keys[row] == *key) continue;
    float distance = 0;
    for (Index j = 0; j < numbers; ++j)
      distance += std::abs(column.ranks[row * numbers + j] - ranks[j]);
    Index place = found;
    for (; place > 0 && distance < nearest[place - 1].first; --place)
      nearest[place] = nearest[place - 1];
    nearest[place] = {distance, column.labels[row]};
    found = std::min(found + 1, kNeighbours);
  }
  if (found == 0) return;
  float total = 0;
  for (Index r = 1; r <= found; ++r) total += 1 / static_cast<float>(r);
  for (Index e = 0; e < encodings_; ++e) {
    float votes = 0;
    for (Index r = 1; r <= found; ++r)
      votes += nearest[r - 1].second == static_cast<float>(e) ? 1 / static_cast<float>(r) : 0;
    *out[e] = votes / total;
  }
  *out[encodings_] = nearest[0].first;
}

View<float> LevelNeighbours::extend(const Inputs<float>& inputs,
                                    std::span<const uint64_t> keys) const {
  if (columns_.empty()) return inputs.features;
  const View<float> out = scratch_filled<float>(inputs.features.rows + width(), inputs.cols(), NAN);
  copy(out.top(inputs.features.rows), inputs.features);
  const ScratchScope scope;
  const View<float> ranks = ranks_of(inputs.features);
  Index first = inputs.features.rows;
  for (const LevelRows& column : columns_) {
    for (Index i = 0; i < out.cols; ++i) {
      const auto level = static_cast<Index>(inputs.tokens[column.slot][i]);
      if (level < 0 || level >= std::ssize(column.ends)) continue;
      describe(out.row_range(first, encodings_ + 1).col_range(i, 1), column, level, ranks[i],
               keys.empty() ? nullptr : &keys[i]);
    }
    first += encodings_ + 1;
  }
  return out;
}

Index LevelNeighbours::stored_rows() const {
  Index rows = 0;
  for (const LevelRows& column : columns_) rows += std::ssize(column.labels);
  return std::min<Index>(rows, kRecipe.max_rows);
}

void LevelNeighbours::serialize(const Node& node, const InputShape& shape) {
  node.bounded("encodings", encodings_, 0, shape.classes);
  node.field("numbers", numbers_);
  for (const Index f : numbers_) require_between("a neighbour's feature", f, 0, shape.features - 1);
  node.list("binnings", binnings_, shape.features,
            [](const Node& item, Binning& binning) { binning.serialize(item); });
  require(binnings_.size() == numbers_.size(), kDamaged);
  node.list("columns", columns_, shape.slots, [&](const Node& item, LevelRows& column) {
    item.bounded("slot", column.slot, 0, shape.slots - 1);
    item.field("ends", column.ends);
    item.floats("labels", column.labels);
    item.floats("ranks", column.ranks);
    require(!column.ends.empty() && column.ends[0] >= 0 && std::ranges::is_sorted(column.ends) &&
                column.ends.back() == std::ssize(column.labels) &&
                column.ranks.size() == column.labels.size() * numbers_.size(),
            kDamaged);
  });
}

}  // namespace askance
