#pragma once

#include "check/sentinels.h"
#include "check/spelling_model.h"

namespace askance::checking {

// A level is the entry of a profile's vocabulary that a cell stands for, or else one of these.
inline constexpr int32_t kGap = -1;
inline constexpr int32_t kGarbled = -2;  // wrong, and it is not known what for
inline constexpr int32_t kUnseen = -3;

// A cell exactly as it is written, and the variant whose `expected` is its repaired form.
struct Repair {
  std::string written;
  Suspicion variant;
};

// A column's cells, after each was judged by itself.
struct JudgedColumn {
  // In the table that it was read from.
  Index position = 0;
  Vocabulary vocabulary;
  // For each entry, its position in `suspicions` or -1.
  std::vector<int32_t> suspicion_of;
  std::vector<Suspicion> suspicions;
  // For each row. The last two take a plainly wrong cell as its correction, or as missing.
  std::vector<int32_t> entries, levels;
  std::vector<double> numbers;
  // For each row its position in `repairs` or -1, unless there are none.
  std::vector<int32_t> repair_of;
  std::vector<Repair> repairs;
};

// Rows of the checked table. Those before `normal_rows` are the normal ones.
struct Sheet {
  Index width() const { return std::ssize(columns); }
  // The rows that say what is usual are those before this one.
  Index usual_rows() const { return normal_rows > 0 ? normal_rows : rows; }

  std::vector<JudgedColumn> columns;
  Index rows = 0, normal_rows = 0;
  // For each row. Its copies have the same one.
  std::vector<uint64_t> keys;
};

// What a column says about its own cells, without the rest of their rows.
class ColumnProfile {
 public:
  ColumnProfile() = default;
  ColumnProfile(std::string name, Vocabulary vocabulary);

  const std::string& name() const { return name_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  const ColumnFormat& format() const { return vocabulary_.format(); }
  // Numbers or times.
  bool is_quantity() const {
    return format().kind == ColumnKind::kNumber || format().kind == ColumnKind::kTime;
  }
  bool holds_codes() const { return spelling_ && spelling_->holds_codes(); }
  // Negative if the column lacks the number.
  int32_t level_of(double number) const { return levels_.find(Vocabulary::meaning_of(number)); }
  // A value as a reason shows it, and as a correction writes it.
  std::string shown(int32_t level) const;
  std::string written(double number) const;

  void expect_slips(double dirt) {
    if (spelling_) spelling_->expect_slips(dirt);
  }
  // Fills all but the vocabulary and the entries. See SpellingModel::judge for `dirt`.
  void judge(JudgedColumn& column, double dirt) const;

 private:
  Suspicion suspicion_of(const Vocabulary& cells, Index entry, int32_t known, double dirt) const;
  Suspicion judge_gap(double dirt) const;
  Suspicion judge_unreadable(const std::string& text, double count, double dirt) const;
  double witnesses(int32_t entry) const;

  std::string name_;
  Vocabulary vocabulary_;
  KeyIndex levels_;
  std::optional<SpellingModel> spelling_;
  Sentinels sentinels_;
  bool has_normal_ = false;
  // Among the rows that say what is usual.
  double rows_ = 0, gaps_ = 0;
};

using Profiles = std::vector<ColumnProfile>;

}  // namespace askance::checking
