#pragma once

#include <unordered_map>

#include "check/suspicion.h"

namespace askance::checking {

// The corrections that cannot change what a value means: stray and no-break spaces, Unicode's
// normal form, and the case of a common level that is no name or identifier.
//
// A level is all the spellings that differ only in case and spacing. Each decision compares a
// spelling's rows with its level's, which no repair changes, so a repaired column needs no more.
class FormRepairs {
 public:
  FormRepairs() = default;
  // `usual` has the rows that say what is usual. No spelling of `trusted` rows is repaired.
  FormRepairs(const Table& usual, const Column& column, const ColumnFormat& format, bool trusted);

  // A variant whose `expected` is the repaired text, or nothing.
  std::optional<Suspicion> repair(const std::string& text) const;

 private:
  using Counts = std::unordered_map<std::string, Index>;

  struct Level {
    Index rows = 0;
    // As they are written, and once they are tidied.
    Counts spellings, tidy_spellings;
    std::string commonest;  // of the tidy ones
  };

  // Those that will have this spelling once stray spaces are gone, or 0 if it is rare.
  Index established_rows(const Level& level, const std::string& tidy) const;
  const Level* level_of(const std::string& tidy) const;
  std::optional<Suspicion> repair_by_level(const std::string& text, const std::string& tidy) const;

  std::optional<ColumnFormat> format_;  // of a column that can be repaired
  // Those in more than one row.
  std::unordered_map<uint64_t, Level> levels_;
  bool repairs_case_ = false, is_tidy_ = false, trusted_ = false;
};

}  // namespace askance::checking
