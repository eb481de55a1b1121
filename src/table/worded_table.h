#pragma once

#include "table/schema.h"

namespace askance {

// A matched table that also reads the words of the columns that have a vocabulary. They come as
// further rows below the cells, one for each slot: a position in the vocabulary, or -1.
class WordedTable {
 public:
  // Both must outlive this.
  WordedTable(const Schema& schema, const Table& table);

  Index rows() const { return matched_.rows(); }
  const MatchedTable& matched() const { return matched_; }
  // (schema.cell_rows(), count), in scratch memory
  View<double> cells(Index first, Index count) const;

 private:
  struct Words {
    CellReader codes;
    Matrix<float> of_code;  // (codes, slots)
  };

  const Schema* schema_;
  MatchedTable matched_;
  std::vector<Words> words_;
};

}  // namespace askance
