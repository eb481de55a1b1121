#include "askance/drift.h"

#include <numeric>

#include "compute/scratch.h"
#include "models/detector/encoder.h"
#include "table/row_groups.h"
#include "tasks/column_shift.h"
#include "tasks/fitted.h"
#include "tasks/options.h"
#include "validation/permutation_test.h"
#include "validation/splits.h"

// Each column is compared by itself. For shifts between columns, so are the scores of a GP encoder
// that learned from some of the reference's rows.
namespace askance {
namespace {

constexpr Index kMaxLearningRows = 2000;
// The encoder learns from one in this many distinct rows.
constexpr Index kLearningFolds = 3;
constexpr Index kMaxTestedRows = 10'000;  // of each table
constexpr Index kMaxTestedCells = Index{1} << 22;
constexpr Index kMinReferenceRows = 6;
constexpr double kDay = 86400;

// The tested rows of one table.
struct Side {
  Side(const Schema& schema, const Dataset& data, Random random, ThreadPool& pool)
      : rows(random.choose(
            std::clamp<Index>(kMaxTestedCells / schema.features(), 500, kMaxTestedRows),
            data.table.rows())),
        table(schema, data.table.select(rows)) {
    require(data.groups.empty() || std::ssize(data.groups) == data.table.rows(), "there are ",
            data.groups.size(), " groups for ", data.table.rows(), " rows");
    std::vector<Index> named(data.groups.empty() ? 0 : rows.size());
    for (size_t i = 0; i < named.size(); ++i) named[i] = data.groups[rows[i]];
    groups = group_keys(table, {}, named, pool);
    const bool use_names = schema.named() && data.table.named();
    const auto known = by_name(data.table);
    for (const Index c : schema.used())
      columns.push_back(use_names ? known.at(schema.columns()[c].name) : &data.table.columns()[c]);
  }

  std::vector<Index> rows;
  MatchedTable table;
  std::vector<uint64_t> groups;
  std::vector<const Column*> columns;  // the used ones, as they are stored
};

// Gives each level that the reference lacks a number of its own, and returns their share.
double tell_new_levels_apart(std::span<double> cells, const ColumnModel& model, const Side& side,
                             Index u) {
  const Column& column = *side.columns[u];
  std::vector<double> codes(column.levels.size());
  std::iota(codes.begin(), codes.end(), 0);
  std::vector<double> stored(cells.size());
  (codes.empty() ? CellReader(column) : CellReader(column, codes))
      .read(side.table.table(), 0, std::ssize(cells), stored.data());
  std::unordered_map<double, double> known;
  const auto unseen = static_cast<double>(model.levels.size());
  double count = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != unseen) continue;
    cells[i] += known.try_emplace(stored[i], known.size()).first->second;
    ++count;
  }
  return count / static_cast<double>(cells.size());
}

// One used column of both tables, as it is compared.
void read_column(std::span<double> cells, ColumnDrift& found, const ColumnModel& model,
                 const Side& older, const Side& newer, Index u) {
  const std::span<double> batch = cells.subspan(older.rows.size());
  std::ranges::copy(older.table.column(u), cells.begin());
  std::ranges::copy(newer.table.column(u), batch.begin());
  const auto is_narrow = [&](const Side& side) {
    return std::holds_alternative<const float*>(side.columns[u]->cells);
  };
  if (model.is_category()) {
    found.new_levels = tell_new_levels_apart(batch, model, newer, u);
  } else if (model.kind == ColumnKind::kTime) {
    // Time always moves on, so only the time of day is compared.
    const bool daily = !model.cycles.empty() && model.cycles[0] == kDay;
    for (double& time : cells) time = daily ? time - kDay * std::floor(time / kDay) : 0 * time;
  } else if (is_narrow(older) || is_narrow(newer)) {
    for (double& cell : cells) cell = static_cast<float>(cell);
  }
}

// Appends, for each row, the least hash of a row in its group. That is the same in both tables.
void hash_groups(std::vector<uint64_t>& out, const Side& side, const uint64_t* rows) {
  std::unordered_map<uint64_t, uint64_t> least;
  for (size_t i = 0; i < side.groups.size(); ++i) {
    uint64_t& hash = least.try_emplace(side.groups[i], rows[i]).first->second;
    hash = std::min(hash, rows[i]);
  }
  for (const uint64_t group : side.groups) out.push_back(least[group]);
}

// The encoder's score of each row. The groups that it may learn from are chosen by a hash of their
// cells, and are NaN in both tables: where the tables overlap, they would look too ordinary.
std::vector<double> anomaly_scores(const Schema& whole, In<double> cells, const Side& older,
                                   const Side& newer, Random random, ThreadPool& pool) {
  std::vector<uint64_t> keys(cells.cols);
  hash_rows(keys.data(), cells);
  std::vector<uint64_t> groups;
  hash_groups(groups, older, keys.data());
  hash_groups(groups, newer, &keys[older.groups.size()]);
  const auto may_teach = [&](Index i) {
    return fold_of(groups[i], kLearningFolds, random.fork(0)) == 0;
  };
  std::vector<Index> learning;
  for (Index i = 0; i < older.table.rows() && std::ssize(learning) < kMaxLearningRows; ++i) {
    if (may_teach(i)) learning.push_back(i);
  }
  // Times would tell the tables apart by being later, and a column needs a value to learn from.
  ColumnOptions options;
  for (const ColumnModel& column : whole.columns()) {
    if (!column.used()) options.ignore.push_back(column.name);
  }
  for (Index u = 0; u < cells.rows; ++u) {
    const ColumnModel& column = whole.used_column(u);
    const bool varies = std::ranges::any_of(learning, [&](Index i) {
      return !std::isnan(cells[u][i]) && cells[u][i] != cells[u][learning[0]];
    });
    if (column.kind == ColumnKind::kTime || !varies) options.ignore.push_back(column.name);
    if (column.is_category()) options.categorical.push_back(column.name);
  }
  std::vector<double> scores(cells.cols, kMissing);
  if (options.ignore.size() + 2 > whole.columns().size()) return scores;

  const Table known = older.table.table().select(learning);
  const FeatureMap map(known, options, {}, random.fork(1), pool);
  const DetectorEncoder encoder = fit_encoder(
      map.encode_all(MatchedTable(map.schema(), known), pool), map.info(), random.fork(2), pool);
  const View<float> all = scratch<float>(1, cells.cols);
  encoder.score_all(all[0], map.encode_all(MatchedTable(map.schema(), older.table.table()), pool),
                    pool);
  encoder.score_all(all[0] + older.table.rows(),
                    map.encode_all(MatchedTable(map.schema(), newer.table.table()), pool), pool);
  // Equal rows get one score, whatever precision they are stored in.
  std::unordered_map<uint64_t, float> first;
  for (Index i = 0; i < cells.cols; ++i) {
    if (!may_teach(i)) scores[i] = first.try_emplace(keys[i], all[0][i]).first->second;
  }
  return scores;
}

// Rows without a score get the mean description, which counts for neither table.
View<float> describe_scores(ColumnDrift& found, const std::vector<double>& scores, Index split) {
  std::vector<double> kept;
  Index kept_older = 0;
  for (Index i = 0; i < std::ssize(scores); ++i) {
    if (!std::isnan(scores[i])) kept.push_back(scores[i]);
    if (i + 1 == split) kept_older = std::ssize(kept);
  }
  if (kept_older == 0 || kept_older == std::ssize(kept))
    return scratch_zeros<float>(1, std::ssize(scores));
  const View<float> known = describe_numbers(found, kept, kept_older);
  const View<float> out = scratch<float>(known.rows, std::ssize(scores));
  for (Index r = 0; r < out.rows; ++r) {
    const auto mean = static_cast<float>(std::accumulate(known[r], known[r] + known.cols, 0.0) /
                                         static_cast<double>(known.cols));
    for (Index i = 0, next = 0; i < out.cols; ++i)
      out[r][i] = std::isnan(scores[i]) ? mean : known[r][next++];
  }
  return out;
}

std::vector<std::string> only_in(const Table& table, const Table& other,
                                 const ColumnOptions& options) {
  std::vector<std::string> names;
  if (!table.named() || !other.named()) return names;
  const auto known = by_name(other);
  for (const Column& column : table.columns()) {
    if (!known.contains(column.name) && std::ranges::count(options.ignore, column.name) == 0)
      names.push_back(column.name);
  }
  return names;
}

}  // namespace

Drift drift(const Table& reference, const Table& batch, const ModelOptions& options,
            const Runtime& runtime) {
  return drift(Dataset{reference}, Dataset{batch}, options, runtime);
}

Drift drift(const Dataset& reference, const Dataset& batch, const ModelOptions& options,
            const Runtime& runtime) {
  validate(options);
  require(reference.table.rows() >= kMinReferenceRows && batch.table.rows() >= 1, "at least ",
          kMinReferenceRows, " reference rows and 1 new row are needed, and there are ",
          reference.table.rows(), " and ", batch.table.rows());
  ThreadPool pool(runtime);
  const ScratchScope scope;
  const Random random(options.seed);
  Drift found{.absent = only_in(reference.table, batch.table, options),
              .added = only_in(batch.table, reference.table, options)};
  require(found.absent.size() < reference.table.columns().size() || found.absent.empty(),
          "the tables have no column in common");
  Schema schema(reference.table, options, {}, random.fork(0), pool);
  found.reference = {schema.columns().begin(), schema.columns().end()};
  // A column that would not be compared is not missed.
  for (const ColumnModel& column : schema.columns()) {
    if (!column.used()) std::erase(found.absent, column.name);
  }
  if (!found.absent.empty()) {
    ColumnOptions shared = options;
    std::ranges::copy(found.absent, std::back_inserter(shared.ignore));
    schema = Schema(reference.table, shared, {}, random.fork(0), pool);
  }

  const Side older(schema, reference, random.fork(1), pool);
  const Side newer(schema, batch, random.fork(2), pool);
  const Index split = older.table.rows();
  const Index columns = schema.used_count();
  const PermutationTest test(older.groups, newer.groups, columns + 1, random.fork(3), pool);
  const Matrix<double> cells(columns, split + newer.table.rows());
  found.columns.resize(columns);
  pool.for_each(columns, [&](Index u) {
    const ColumnModel& model = schema.used_column(u);
    ColumnDrift& column = found.columns[u] = {model.name};
    read_column(cells.span(u), column, model, older, newer, u);
    test.measure(u, (model.is_category() ? describe_levels : describe_numbers)(
                        column, cells.span(u), split));
    if (model.kind == ColumnKind::kTime) column.median = {kMissing, kMissing};
  });
  test.measure(
      columns,
      describe_scores(found.relations,
                      anomaly_scores(schema, cells, older, newer, random.fork(4), pool), split));

  const std::vector<double> p_values = test.p_values();
  for (Index u = 0; u <= columns; ++u) {
    ColumnDrift& column = u < columns ? found.columns[u] : found.relations;
    column.statistic = test.statistic(u);
    column.p_value = p_values[u];
  }
  found.p_value = std::ranges::min(p_values);
  std::ranges::stable_sort(found.columns, std::greater(), &ColumnDrift::statistic);
  return found;
}

}  // namespace askance
