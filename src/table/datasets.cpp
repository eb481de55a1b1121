#include "table/datasets.h"

#include <algorithm>

#include "compute/require.h"
#include "table/cell_reader.h"
#include "table/target.h"
#include "validation/splits.h"

namespace askance {
namespace {

template <class Value>
std::vector<Value> picked(const std::vector<Value>& values, const std::vector<Index>& rows) {
  std::vector<Value> out(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < out.size(); ++i) out[i] = values[rows[i]];
  return out;
}

}  // namespace

Dataset select(const Dataset& data, const std::vector<Index>& rows) {
  return {data.table.select(rows), picked(data.target, rows), picked(data.weights, rows),
          picked(data.groups, rows)};
}

void check_dataset(const Dataset& data) {
  const Index rows = data.table.rows();
  check_target(data.target, rows);
  require(data.weights.empty() || std::ssize(data.weights) == rows, "sample_weight has ",
          data.weights.size(), " weights for ", rows, " rows");
  require(data.groups.empty() || std::ssize(data.groups) == rows, "there are ", data.groups.size(),
          " groups for ", rows, " rows");
  for (Index row = 0; row < std::ssize(data.weights); ++row) {
    const double weight = data.weights[row];
    if (weight >= 0 && std::isfinite(weight)) continue;
    throw InputError(sentence("the sample_weight of ", row_name(row), " is ", weight,
                              ", and a weight must be finite and not negative"));
  }
  require(data.weights.empty() || std::ranges::max(data.weights) > 0,
          "every sample_weight is zero; at least 2 rows need a weight above zero");
}

Dataset usable_rows(const Dataset& data, Index most, Random random) {
  std::vector<Index> rows;
  for (Index row = 0; row < data.table.rows(); ++row) {
    if (!std::isnan(data.target[row]) && (data.weights.empty() || data.weights[row] > 0))
      rows.push_back(row);
  }
  require(rows.size() >= 2, "at least 2 rows with a target",
          data.weights.empty() ? "" : " and a weight", " are needed, and there are ", rows.size(),
          " (n_samples = ", rows.size(), ")");
  if (std::ssize(rows) > most) {
    rows = picked(rows, random.choose(most, std::ssize(rows)));
    std::ranges::sort(rows);
  }
  Dataset out = std::ssize(rows) == data.table.rows() ? data : select(data, rows);
  // Only their ratios matter, and their sum must not overflow.
  const double heaviest = out.weights.empty() ? 1 : std::ranges::max(out.weights);
  for (double& weight : out.weights) weight /= heaviest;
  return out;
}

Dataset in_proportion(const Dataset& data, Random random) {
  const std::vector<Index> rows = random.choose(data.table.rows(), data.table.rows());
  Dataset out = select(data, resample(rows, picked(data.weights, rows), std::ssize(rows), random));
  out.weights.clear();
  return out;
}

}  // namespace askance
