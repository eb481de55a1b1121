#include "check/sheet_reader.h"

#include "compute/require.h"
#include "table/format_inference.h"
#include "table/matched_table.h"

namespace askance::checking {
namespace {

// Less than this hardly changes how a cell is judged, and is taken as none.
constexpr double kNotableDirt = 0.002;

// The position of a column that another table has at `position`, or -1.
Index position_in(const Table& table, bool by_names, const std::string& name, Index position) {
  const std::vector<Column>& columns = table.columns();
  if (by_names && table.named() &&
      !(position < std::ssize(columns) && columns[position].name == name))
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

void add_repairs(JudgedColumn& judged, const Table& table, Index first_row,
                 const FormRepairs& forms) {
  const Column& column = table.columns()[judged.position];
  if (!is_coded(column)) return;
  constexpr int32_t kUnasked = -2;
  std::vector<int32_t> of_code(column.levels.size(), kUnasked);
  for (Index row = 0; row < table.rows(); ++row) {
    const int32_t code =
        std::get<const int32_t*>(column.cells)[table.source_row(row) * column.stride];
    if (code < 0) continue;
    if (of_code[code] == kUnasked) {
      std::optional<Suspicion> variant = forms.repair(column.levels[code]);
      of_code[code] = variant ? static_cast<int32_t>(judged.repairs.size()) : -1;
      if (variant) judged.repairs.push_back({column.levels[code], *std::move(variant)});
    }
    if (of_code[code] < 0) continue;
    judged.repair_of.resize(first_row + table.rows(), -1);
    judged.repair_of[first_row + row] = of_code[code];
  }
}

void add_keys(Sheet& sheet) {
  sheet.keys.assign(sheet.rows, 0);
  for (const JudgedColumn& column : sheet.columns) {
    for (Index row = 0; row < sheet.rows; ++row)
      sheet.keys[row] = combined(sheet.keys[row], column.vocabulary[column.entries[row]].meaning);
  }
}

}  // namespace

Sheet SheetReader::learn(const Table& sample, const std::optional<Table>& normal,
                         const ModelOptions& options, ThreadPool& pool) {
  named_ = sample.named();
  const auto known = by_name(sample);
  for (const auto* names : {&options.ignore, &options.categorical}) {
    for (const std::string& name : *names)
      require(known.contains(name), "the table has no column '", name, "'");
  }
  for (Index c = 0; c < std::ssize(sample.columns()); ++c) {
    if (std::ranges::count(options.ignore, sample.columns()[c].name) == 0) positions_.push_back(c);
  }
  Sheet sheet{std::vector<JudgedColumn>(positions_.size()), 0, normal ? normal->rows() : 0};
  sheet.rows = sheet.normal_rows + sample.rows();
  profiles_.resize(positions_.size());
  forms_.resize(positions_.size());
  pool.for_each(sheet.width(), [&](Index c) {
    const Column& column = sample.columns()[positions_[c]];
    const bool categorical = std::ranges::count(options.categorical, column.name) > 0;
    const Index in_normal = normal ? position_in(*normal, named_, column.name, positions_[c]) : -1;
    JudgedColumn& judged = sheet.columns[c];
    Vocabulary vocabulary(
        in_normal < 0 ? infer_format(sample, positions_[c], categorical, Ambiguity::kAsLevels)
                      : infer_format(*normal, in_normal, categorical, Ambiguity::kAsLevels));
    if (in_normal >= 0) {
      judged.entries = vocabulary.add(*normal, normal->columns()[in_normal], true);
      vocabulary.read_as(later_format(sample, column, vocabulary.format()));
    } else {
      // A column that the normal rows lack is judged by itself.
      judged.entries.assign(sheet.normal_rows, vocabulary.entry_of_number(kMissing));
    }
    std::ranges::copy(vocabulary.add(sample, column, false), std::back_inserter(judged.entries));
    judged.position = positions_[c];
    judged.vocabulary = vocabulary;
    forms_[c] = in_normal < 0
                    ? FormRepairs(sample, column, vocabulary.format(), false)
                    : FormRepairs(*normal, normal->columns()[in_normal], vocabulary.format(), true);
    add_repairs(judged, sample, sheet.normal_rows, forms_[c]);
    profiles_[c] = {column.name, std::move(vocabulary)};
    profiles_[c].judge(judged, 0);
  });
  if (const double dirt = dirt_of(sheet); dirt > kNotableDirt) {
    dirt_ = dirt;
    pool.for_each(sheet.width(), [&](Index c) {
      profiles_[c].expect_slips(dirt);
      profiles_[c].judge(sheet.columns[c], dirt);
    });
  }
  add_keys(sheet);
  return sheet;
}

Sheet SheetReader::read(const Table& part, ThreadPool& pool) const {
  Sheet sheet{std::vector<JudgedColumn>(profiles_.size()), part.rows()};
  pool.for_each(sheet.width(), [&](Index c) {
    JudgedColumn& column = sheet.columns[c];
    column.position = position_in(part, named_, profiles_[c].name(), positions_[c]);
    require(column.position >= 0, "the table lacks the column '", profiles_[c].name(), "'");
    column.vocabulary = Vocabulary(profiles_[c].format());
    column.entries = column.vocabulary.add(part, part.columns()[column.position], false);
    profiles_[c].judge(column, dirt_);
    add_repairs(column, part, 0, forms_[c]);
  });
  add_keys(sheet);
  return sheet;
}

}  // namespace askance::checking
