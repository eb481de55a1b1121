#include <numeric>

#include "check/repeats.h"
#include "check/row_checks.h"
#include "check/sheet_reader.h"
#include "compute/require.h"

namespace askance {
namespace {

using namespace checking;

constexpr Index kTile = 1024;
// A table is judged in runs of about this many cells, and learned from at most this many.
constexpr Index kRunCells = Index{1} << 22, kSampleCells = Index{1} << 23;

Table sample_of(const Table& table, Random random) {
  const Index most = std::min(Checker::kSampleRows,
                              kSampleCells / std::max<Index>(std::ssize(table.columns()), 1));
  if (table.rows() <= most) return table;
  std::vector<Index> rows = random.choose(most, table.rows());
  std::ranges::sort(rows);
  return table.select(std::move(rows));
}

bool is_same(const Table& one, const Table& other) {
  if (&one.columns() != &other.columns() || one.rows() != other.rows()) return false;
  for (Index row = 0; row < one.rows(); ++row) {
    if (one.source_row(row) != other.source_row(row)) return false;
  }
  return true;
}

// A cell whose form is repaired is always listed, so that no copy differs from its table unseen.
std::optional<Finding> finding_at(const Sheet& sheet, Index row, Index c, Suspicions& suspicions) {
  const JudgedColumn* column = c < 0 ? nullptr : &sheet.columns[c];
  const bool repaired = c >= 0 && !column->repairs.empty() && column->repair_of[row] >= 0;
  const Repair* repair = repaired ? &column->repairs[column->repair_of[row]] : nullptr;
  const bool listed = suspicions.listed(row, c);
  if (!listed && !repaired) return std::nullopt;
  Suspicion found = listed ? *suspicions.at(row, c) : repair->variant;
  Finding finding{.row = row,
                  .kind = found.kind,
                  .expected = std::move(found.expected),
                  .confidence = found.confidence(),
                  .fix_confidence = found.confidence() * found.expected_chance,
                  .reason = std::move(found.reason)};
  if (c < 0) return finding;
  finding.column = column->position;
  finding.value = repaired ? repair->written : column->vocabulary.text(column->entries[row]);
  if (repaired) finding.repaired = repair->variant.expected;
  return finding;
}

}  // namespace

struct Checker::State {
  void judge(const Sheet& sheet, std::vector<Finding>& findings, ThreadPool& pool);

  SheetReader columns;
  Contradictions contradictions;
  RowChecks row_checks;
  Repeats repeats;
  Index rows_done = 0;
  // Until the first part comes, which is often the sample itself and need not be read again.
  std::optional<std::pair<Table, Sheet>> sample;
};

void Checker::State::judge(const Sheet& sheet, std::vector<Finding>& findings, ThreadPool& pool) {
  const Profiles& profiles = columns.profiles();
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
        std::optional<Finding> finding = finding_at(sheet, row, c, suspicions);
        if (!finding) continue;
        finding->row += rows_done;
        tiles[first / kTile].push_back(*std::move(finding));
      }
    }
    pool.advance(static_cast<double>(count));
  });
  for (std::vector<Finding>& tile : tiles) std::ranges::move(tile, std::back_inserter(findings));
  rows_done += sheet.rows;
}

Checker::Checker(const Table& sample, const std::optional<Table>& normal,
                 const ModelOptions& options, const Runtime& runtime)
    : state_(std::make_unique<State>()) {
  ThreadPool pool(runtime);
  const Random random(options.seed);
  require(!normal || normal->rows() > 0, "the table of normal rows is empty");
  const auto usual = normal ? std::optional(sample_of(*normal, random.fork(0))) : std::nullopt;
  const Table learned = sample_of(sample, random.fork(1));
  Sheet sheet = state_->columns.learn(learned, usual, options, pool);
  const Profiles& profiles = state_->columns.profiles();
  const double dirt = state_->columns.dirt();
  state_->contradictions = {sheet, profiles, dirt, random.fork(2), pool};
  state_->row_checks = {sheet, profiles, dirt, random.fork(3), pool};
  state_->repeats = {sheet, profiles, state_->contradictions, dirt};
  if (!normal) state_->sample = {learned, std::move(sheet)};
}

Checker::Checker(Checker&&) noexcept = default;
Checker& Checker::operator=(Checker&&) noexcept = default;
Checker::~Checker() = default;

std::vector<Finding> Checker::check_next(const Table& part, const Runtime& runtime) {
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(part.rows()));
  std::vector<Finding> findings;
  if (const auto sample = std::exchange(state_->sample, {});
      sample && is_same(sample->first, part)) {
    state_->judge(sample->second, findings, pool);
    return findings;
  }
  const Index most =
      std::max(kTile, kRunCells / std::max<Index>(std::ssize(state_->columns.profiles()), 1));
  for (Index first = 0; first < part.rows(); first += most) {
    std::vector<Index> rows(std::min(most, part.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    state_->judge(state_->columns.read(part.select(std::move(rows)), pool), findings, pool);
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
