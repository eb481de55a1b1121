#include "table/column_fitting.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "askance/limits.h"
#include "compute/require.h"
#include "table/column_names.h"
#include "table/format_inference.h"
#include "table/spelling.h"
#include "table/typing_recipe.h"

namespace askance {
namespace {

constexpr double kDay = 86400;
constexpr double kNearlyAll = 0.9;
// With fewer cells than this, distinct values say nothing about what a column is.
constexpr Index kMinIdentifiers = 8;
constexpr Index kMinCounter = 50;

// Whole numbers that label rows: by their name or, where no target could depend on them, because
// they count the rows one by one. A column of an unnamed array is always taken at face value.
bool labels_rows(const Table& table, const CellReader& reader, const ColumnModel& model,
                 bool supervised) {
  const Index cells = whole_rows(table) - model.gaps;
  if (!table.named() || model.kind != ColumnKind::kNumber || cells < kMinIdentifiers) return false;
  const bool counts_rows = !supervised && cells >= kMinCounter &&
                           model.highest - model.lowest + 1 == static_cast<double>(cells);
  if (!counts_rows && !named_like_an_identifier(model.name)) return false;
  std::vector<double> values;
  reader.scan(table, [&](double cell) {
    if (!std::isnan(cell)) values.push_back(cell);
  });
  if (!std::ranges::all_of(values, [](double cell) { return cell == std::floor(cell); }))
    return false;
  std::sort(values.begin(), values.end());
  const auto distinct =
      static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
  return distinct >= kNearlyAll * static_cast<double>(values.size());
}

// A cycle counts if the rows cover it twice, and their times are fine enough to move within it.
void fit_cycles(const Table& table, const CellReader& reader, ColumnModel& model) {
  const double range = model.highest - model.lowest;
  for (const double period : {kDay, 7 * kDay, 365.2425 * kDay}) {
    bool moves = false;
    reader.scan(table, [&](double cell) {
      moves |= std::abs(std::remainder(cell - model.lowest, period)) > period / 16;
    });
    if (moves && range >= 2 * period) model.cycles.push_back(period);
  }
  if (range > 0) model.scale = range;
}

void fit_values(const Table& table, const Table& sample, const CellReader& reader,
                ColumnModel& model) {
  std::vector<double> seen;
  const auto keep = [&](double cell) {
    if (!std::isnan(cell)) seen.push_back(cell);
  };
  reader.scan(sample, keep);
  if (seen.empty()) reader.scan(table, keep);
  if (seen.empty()) {
    model.gaps = table.rows();
    reader.scan(table, [&](double cell) { model.unreadable += is_unreadable(cell) ? 1 : 0; });
    return;
  }
  const auto middle = seen.begin() + std::ssize(seen) / 2;
  std::nth_element(seen.begin(), middle, seen.end());
  const double centre = *middle;
  double lowest = centre;
  double highest = centre;
  double deviations = 0;
  Index gaps = 0;
  Index differing = 0;
  reader.scan(table, [&](double cell) {
    if (std::isnan(cell)) {
      ++gaps;
      model.unreadable += is_unreadable(cell) ? 1 : 0;
      return;
    }
    lowest = std::min(lowest, cell);
    highest = std::max(highest, cell);
    deviations += std::abs(cell - centre);
    differing += cell != centre ? 1 : 0;
  });
  require(std::isfinite(deviations + (highest - lowest)), "the numbers in column '", model.name,
          "' are too large to add up");
  model.centre = centre;
  model.lowest = lowest;
  model.highest = highest;
  model.gaps = gaps;
  model.differing = differing;
  if (differing > 0)
    model.scale = std::max(deviations / static_cast<double>(table.rows() - gaps), 1e-300);
}

// A sample knows the centre and the scale well enough, but not the ends or what is rare.
void widen_to(const ColumnCensus& census, const Table& table, ColumnModel& model) {
  const bool unseen = model.gaps == table.rows();
  // Text with too many values to count has no census, and is left as the sample has it.
  model.gaps = unseen || census.values > 0 ? whole_rows(table) - census.values : model.gaps;
  if (census.values == 0) return;
  model.unreadable = census.unreadable;
  require(std::isfinite(census.highest - census.lowest), "the numbers in column '", model.name,
          "' are too large to add up");
  if (unseen) model.centre = census.lowest;
  if (model.differing == 0 && census.highest > census.lowest)
    model.scale =
        std::max((census.highest - census.lowest) / static_cast<double>(table.rows()), 1e-300);
  model.lowest = census.lowest;
  model.highest = census.highest;
  model.differing = model.centre == census.lowest ? census.values - census.at_lowest
                    : model.centre == census.highest
                        ? census.values - census.at_highest
                        : std::max(model.differing, census.at_lowest + census.at_highest);
}

void fit_levels(Index rows, const LevelIndex& counts, ColumnModel& model) {
  require(std::ssize(counts) <= limits::kCategoryLevels, "column '", model.name,
          "' has more than the limit of ", limits::kCategoryLevels,
          " levels; ignore it, or merge its levels");
  std::vector<std::pair<Index, std::string>> ranked;  // minus the count, and the level
  for (const auto& [level, count] : counts) {
    if (!is_missing(level, model.format)) ranked.emplace_back(-count, level);
  }
  std::ranges::sort(ranked);
  std::unordered_map<std::string, Index*> commonest;
  for (auto& [count, level] : ranked) {
    Index* usual = commonest.try_emplace(folded_level(level), &count).first->second;
    const bool common =
        -count >= kTyping.min_variant_rows &&
        static_cast<double>(count) / static_cast<double>(*usual) >= kTyping.max_variant_share;
    if (usual != &count && !common) *usual += std::exchange(count, 0);
  }
  std::ranges::sort(ranked);
  model.gaps = rows;
  for (auto& [count, level] : ranked) {
    if (count == 0) break;
    model.levels.push_back(std::move(level));
    model.counts.push_back(-count);
    model.gaps = std::max<Index>(model.gaps + count, 0);
  }
  model.index_levels();
}

bool nearly_all_distinct(const Table& table, const Column& column, const ColumnFormat& format) {
  if (!is_coded(column)) return false;
  std::vector<Index> counts = count_codes(table, column);
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] > 1 && is_missing(column.levels[code], format)) counts[code] = 0;
  }
  const Index cells = std::accumulate(counts.begin(), counts.end(), Index{0});
  const auto distinct = std::ranges::count_if(counts, [](Index count) { return count > 0; });
  return cells >= kMinIdentifiers &&
         static_cast<double>(distinct) >= kNearlyAll * static_cast<double>(cells);
}

}  // namespace

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

LevelIndex count_levels(const Table& table, const Column& column) {
  LevelIndex counts;
  if (is_coded(column)) {
    const std::vector<Index> code_counts = count_codes(table, column);
    for (size_t code = 0;
         code < code_counts.size() && std::ssize(counts) <= limits::kCategoryLevels + 1; ++code) {
      if (code_counts[code] > 0) counts[level_name(column.levels[code])] += code_counts[code];
    }
  } else {
    CellReader(column).scan(table, [&](double cell) {
      if (std::ssize(counts) <= limits::kCategoryLevels + 1)
        ++counts[level_name(cell, column.kind)];
    });
  }
  counts.erase("");
  return counts;
}

ColumnModel fit_column(const Table& table, const Table& sample, Index position,
                       const ColumnOptions& options, bool supervised) {
  const Column& column = table.columns()[position];
  const ColumnCensus* census =
      table.census() != nullptr ? &table.census()->columns()[position] : nullptr;
  ColumnModel model;
  model.name = column.name;
  model.kind = column.kind;
  if (lists(options.ignore, column.name)) {
    model.left_out = "ignored";
    return model;
  }
  const bool categorical = lists(options.categorical, column.name);
  model.format = infer_format(table, position, categorical);
  if (!categorical && !holds_values(model.format.kind) &&
      nearly_all_distinct(table, column, model.format)) {
    model.left_out = "an identifier or free text";
    return model;
  }
  model.kind = model.format.kind;

  if (model.is_category()) {
    LevelIndex counts = count_levels(table, column);
    const bool complete = census != nullptr && !census->crowded;
    if (complete) {
      for (const auto& [level, count] : census->levels) counts[level] = count;
    }
    fit_levels(complete ? whole_rows(table) : table.rows(), counts, model);
  } else {
    const CellReader reader(column, model.format);
    fit_values(table, sample, reader, model);
    if (census != nullptr)
      widen_to(census->levels.empty() ? *census : census_of_values(*census, model.format), table,
               model);
    if (model.kind == ColumnKind::kTime) fit_cycles(table, reader, model);
    if (labels_rows(table, reader, model, supervised)) model.left_out = "an identifier";
  }
  if (model.is_category() ? model.levels.empty() : model.gaps == whole_rows(table))
    model.left_out = "empty";
  return model;
}

}  // namespace askance
