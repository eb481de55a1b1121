#include "table/worded_table.h"

#include <cmath>
#include <numeric>

#include "compute/scratch.h"

namespace askance {

WordedTable::WordedTable(const Schema& schema, const Table& table)
    : schema_(&schema), matched_(schema, table) {
  for (const Index c : schema.used()) {
    const ColumnModel& model = schema.columns()[c];
    if (model.vocabulary.size() == 0) continue;
    const Column& column =
        schema.named() && table.named() ? *by_name(table).at(model.name) : table.columns()[c];
    std::vector<double> codes(column.levels.size());
    std::iota(codes.begin(), codes.end(), 0);
    Matrix<float> of_code = Matrix<float>::packed(std::ssize(codes), model.vocabulary.slots());
    for (Index code = 0; code < of_code.rows; ++code)
      model.vocabulary.look_up(column.levels[code], of_code[code]);
    words_.push_back({CellReader(column, std::move(codes)), std::move(of_code)});
  }
}

View<double> WordedTable::cells(Index first, Index count) const {
  if (words_.empty()) return matched_.cells(first, count);
  const View<double> out = scratch_filled<double>(schema_->cell_rows(), count, -1);
  const ScratchScope scope;
  copy(out.top(matched_.columns()), matched_.cells(first, count));
  const View<double> codes = scratch<double>(1, count);
  Index row = matched_.columns();
  for (const auto& [reader, of_code] : words_) {
    // A column that comes as numbers has no words.
    if (of_code.rows > 0) reader.read(matched_.table(), first, count, codes[0]);
    for (Index i = 0; i < count && of_code.rows > 0; ++i) {
      for (Index slot = 0; slot < of_code.cols && !std::isnan(codes[0][i]); ++slot)
        out[row + slot][i] = of_code[static_cast<Index>(codes[0][i])][slot];
    }
    row += of_code.cols;
  }
  return out;
}

}  // namespace askance
