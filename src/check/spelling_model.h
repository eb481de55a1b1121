#pragma once

#include <functional>

#include "check/lexicon.h"
#include "check/suspicion.h"
#include "check/vocabulary.h"

namespace askance::checking {

// Judges a text by the other texts of its column, at three grains: the whole value, its words, and
// its format. The last two find slips in values that never repeat.
class SpellingModel {
 public:
  SpellingModel(const Vocabulary& vocabulary, bool has_normal);

  void expect_slips(double dirt);
  // `witnesses` rows vouch for the text. `dirt` is the table's share of plainly wrong cells.
  Suspicion judge(const std::string& text, double witnesses, bool trusted, double dirt) const;
  bool has_usual_format(TextView text) const;
  // Whether the values are codes, with digits in a few formats.
  bool holds_codes() const { return !usual_formats_.empty(); }

 private:
  Suspicion judge_value(const Text& text) const;
  Suspicion judge_words(const Text& text, double dirt) const;
  Suspicion judge_format(const Text& text, double dirt) const;
  void learn_parts(const std::vector<Lexicon::Entry>& values);

  std::optional<Lexicon> values_, words_, formats_;
  // A value in each format, to show it by.
  std::vector<Text> examples_;
  std::vector<Index> usual_formats_;
  double distinct_ = 0, unusual_share_ = 1, wordless_share_ = 1, spaced_share_ = 1;
};

// The text that one small repair gives and `fits` accepts, with the chance that it is the original.
std::pair<std::string, double> repaired(const Text& text,
                                        const std::function<bool(TextView)>& fits);

}  // namespace askance::checking
