#include <numeric>

#include "check/repeats.h"
#include "check/row_checks.h"
#include "compute/require.h"
#include "table/format_inference.h"
#include "table/matched_table.h"

namespace askance {
namespace {

using namespace checking;

constexpr Index kTile = 1024;
// A table is judged in runs of about this many cells, and learned from at most this many.
constexpr Index kRunCells = Index{1} << 22, kSampleCells = Index{1} << 23;

// Less than this hardly changes how a cell is judged by itself.
constexpr double kNotableDirt = 0.005;

Table sample_of(const Table& table, Random random) {
  const Index most = std::min(Checker::kSampleRows,
                              kSampleCells / std::max<Index>(std::ssize(table.columns()), 1));
  if (table.rows() <= most) return table;
  std::vector<Index> rows = random.choose(most, table.rows());
  std::ranges::sort(rows);
  return table.select(std::move(rows));
}

// The position of a column that another table has at `position`, or -1.
Index position_in(const Table& table, bool by_names, const std::string& name, Index position) {
  const std::vector<Column>& columns = table.columns();
  if (by_names && table.named())
    position = std::ranges::find(columns, name, &Column::name) - columns.begin();
  return position < std::ssize(columns) ? position : -1;
}

// The share of cells that are misspelt or unreadable. Such slips seldom come alone.
double dirt_of(const Sheet& sheet) {
  double wrong = 0, cells = 1;
  for (const JudgedColumn& column : sheet.columns) {
    const bool text = !holds_values(column.vocabulary.format().kind);
    for (Index row = sheet.normal_rows; row < sheet.rows; ++row) {
      const int32_t position = column.suspicion_of[column.entries[row]];
      cells += text ? 1 : 0.25;
      if (position < 0) continue;
      const Suspicion& suspicion = column.suspicions[position];
      const FindingKind kind = suspicion.kind;
      if (suspicion.listed() && (kind == FindingKind::kMisspelling ||
                                 kind == FindingKind::kFormat || kind == FindingKind::kUnreadable))
        wrong += suspicion.confidence();
    }
  }
  return wrong / cells;
}

}  // namespace

struct Checker::State {
  Sheet learn_columns(const Table& sample, const std::optional<Table>& normal,
                      const ModelOptions& options, ThreadPool& pool);
  void check_run(const Table& run, std::vector<Finding>& findings, ThreadPool& pool);

  bool named = true;
  // Of the columns that are checked, in the sample.
  std::vector<Index> positions;
  Profiles profiles;
  double dirt = 0;
  Contradictions contradictions;
  RowChecks row_checks;
  Repeats repeats;
  Index rows_done = 0;
};

Sheet Checker::State::learn_columns(const Table& sample, const std::optional<Table>& normal,
                                    const ModelOptions& options, ThreadPool& pool) {
  named = sample.named();
  const auto known = by_name(sample);
  for (const auto* names : {&options.ignore, &options.categorical}) {
    for (const std::string& name : *names)
      require(known.contains(name), "the table has no column '", name, "'");
  }
  for (Index c = 0; c < std::ssize(sample.columns()); ++c) {
    if (std::ranges::count(options.ignore, sample.columns()[c].name) == 0) positions.push_back(c);
  }
  Sheet sheet{std::vector<JudgedColumn>(positions.size()), 0, normal ? normal->rows() : 0};
  sheet.rows = sheet.normal_rows + sample.rows();
  profiles.resize(positions.size());
  pool.for_each(sheet.width(), [&](Index c) {
    const Column& column = sample.columns()[positions[c]];
    const bool categorical = std::ranges::count(options.categorical, column.name) > 0;
    const Index in_normal = normal ? position_in(*normal, named, column.name, positions[c]) : -1;
    JudgedColumn& judged = sheet.columns[c];
    Vocabulary vocabulary(in_normal < 0 ? infer_format(sample, positions[c], categorical)
                                        : infer_format(*normal, in_normal, categorical));
    if (in_normal >= 0) {
      judged.entries = vocabulary.add(*normal, normal->columns()[in_normal], true);
      vocabulary.read_as(later_format(sample, column, vocabulary.format()));
    } else {
      // A column that the normal rows lack is judged by itself.
      judged.entries.assign(sheet.normal_rows, vocabulary.entry_of_number(kMissing));
    }
    std::ranges::copy(vocabulary.add(sample, column, false), std::back_inserter(judged.entries));
    judged.vocabulary = vocabulary;
    profiles[c] = {column.name, std::move(vocabulary)};
    profiles[c].judge(judged, 0);
  });
  return sheet;
}

void Checker::State::check_run(const Table& run, std::vector<Finding>& findings, ThreadPool& pool) {
  Sheet sheet{std::vector<JudgedColumn>(profiles.size()), run.rows()};
  std::vector<Index> in_run(profiles.size());
  pool.for_each(sheet.width(), [&](Index c) {
    in_run[c] = position_in(run, named, profiles[c].name(), positions[c]);
    require(in_run[c] >= 0, "the table lacks the column '", profiles[c].name(), "'");
    JudgedColumn& column = sheet.columns[c];
    column.vocabulary = Vocabulary(profiles[c].format());
    column.entries = column.vocabulary.add(run, run.columns()[in_run[c]], false);
    profiles[c].judge(column, dirt);
  });
  std::vector<Repeats::Found> repeated = repeats.judge(sheet, rows_done, profiles);

  std::vector<std::vector<Finding>> tiles(ceil_div(sheet.rows, kTile));
  pool.for_ranges(sheet.rows, kTile, [&](Index first, Index count) {
    std::vector<Index> rows(count);
    std::iota(rows.begin(), rows.end(), first);
    Suspicions suspicions(first, count, sheet.width());
    for (const Index row : rows) {
      for (Index c = 0; c < sheet.width(); ++c) {
        const JudgedColumn& column = sheet.columns[c];
        if (const int32_t own = column.suspicion_of[column.entries[row]]; own >= 0)
          suspicions.add(row, c, column.suspicions[own]);
      }
      contradictions.judge(sheet, row, profiles, suspicions);
    }
    row_checks.judge(sheet, rows, profiles, contradictions, suspicions);
    for (auto at = std::ranges::lower_bound(repeated, first, {}, &Repeats::Found::row);
         at != repeated.end() && at->row < first + count; ++at)
      suspicions.add(at->row, at->column, std::move(at->suspicion));
    for (const Index row : rows) {
      for (Index c = -1; c < sheet.width(); ++c) {
        if (!suspicions.listed(row, c)) continue;
        Suspicion& found = *suspicions.at(row, c);
        const std::string value =
            c < 0 ? "" : sheet.columns[c].vocabulary.text(sheet.columns[c].entries[row]);
        tiles[first / kTile].push_back({rows_done + row, c < 0 ? -1 : in_run[c], found.kind, value,
                                        std::move(found.expected), found.confidence(),
                                        found.confidence() * found.expected_chance,
                                        std::move(found.reason)});
      }
    }
    pool.advance(static_cast<double>(count));
  });
  for (std::vector<Finding>& tile : tiles) std::ranges::move(tile, std::back_inserter(findings));
  rows_done += run.rows();
}

Checker::Checker(const Table& sample, const std::optional<Table>& normal,
                 const ModelOptions& options, const Runtime& runtime)
    : state_(std::make_unique<State>()) {
  ThreadPool pool(runtime);
  const Random random(options.seed);
  require(!normal || normal->rows() > 0, "the table of normal rows is empty");
  const auto usual = normal ? std::optional(sample_of(*normal, random.fork(0))) : std::nullopt;
  Sheet sheet = state_->learn_columns(sample_of(sample, random.fork(1)), usual, options, pool);
  Profiles& profiles = state_->profiles;
  const double dirt = state_->dirt = dirt_of(sheet);
  if (dirt > kNotableDirt)
    pool.for_each(sheet.width(), [&](Index c) {
      profiles[c].expect_slips(dirt);
      profiles[c].judge(sheet.columns[c], dirt);
    });
  state_->contradictions = {sheet, profiles, dirt, random.fork(2), pool};
  state_->row_checks = {sheet, profiles, dirt, random.fork(3), pool};
  state_->repeats = {sheet, profiles, state_->contradictions, dirt};
}

Checker::Checker(Checker&&) noexcept = default;
Checker& Checker::operator=(Checker&&) noexcept = default;
Checker::~Checker() = default;

std::vector<Finding> Checker::check_next(const Table& part, const Runtime& runtime) {
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(part.rows()));
  std::vector<Finding> findings;
  const Index most = std::max(kTile, kRunCells / std::max<Index>(std::ssize(state_->profiles), 1));
  for (Index first = 0; first < part.rows(); first += most) {
    std::vector<Index> rows(std::min(most, part.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    state_->check_run(part.select(std::move(rows)), findings, pool);
  }
  return findings;
}

void Checker::restart() {
  state_->rows_done = 0;
  state_->repeats.forget();
}

std::vector<Finding> check(const Table& table, const std::optional<Table>& normal,
                           const ModelOptions& options, const Runtime& runtime) {
  return Checker(table, normal, options, runtime).check_next(table, runtime);
}

}  // namespace askance
