#pragma once

#include "check/character_model.h"
#include "check/edits.h"
#include "check/neighbours.h"

namespace askance::checking {

// Says which of a set of counted texts are slips of others. It serves for a column's values, for
// their words and for their formats.
//
// A text x that occurs m times is explained in one of two ways, and its odds are their ratio:
//   a slip        P(m | mean = rate * sum over sources v of count(v) * P(x | v))
//   legitimate    K(m) * (G(x) + sibling rate * P(x | v) / K)
// K(m) of the K legitimate texts occur m times, and G is the character model. A sibling is a
// legitimate text beside another, as "Ward 7" is beside "Ward 1". Slips follow their source's count
// and siblings do not, so expectation-maximisation can estimate both rates.
class Lexicon {
 public:
  struct Entry {
    Text text;
    double count = 0;
    // How many of those vouch for it. Rows that are checked against normal ones count only once.
    double witnesses = 0;
    // Whether normal rows have it.
    bool trusted = false;
  };

  struct Grain {
    // How many characters a stray key may be.
    double alphabet;
    // The edits allowed, as a share of the length, and at the least.
    double edit_share;
    Index min_edits;
  };

  struct Verdict {
    double odds = 0;
    Index source = -1;
    EditKind kind = EditKind::kLetter;
    // The chance that a slip came from `source` and not from another entry.
    double source_share = 0;
  };

  Lexicon(std::vector<Entry> entries, Grain grain);

  // Estimates the rates again, now that this share of the table's cells is known to have slipped.
  void expect_slips(double dirt);

  const Entry& entry(Index position) const { return entries_[position]; }
  // A text that is no entry is judged as one that occurs once.
  Verdict judge(TextView text) const;

 private:
  struct Link {
    Index source;
    Edit edit;
  };

  struct Suspect {
    Index position;
    double witnesses;
    std::vector<Link> links;
    double fresh_chance = 0;
    // Its own part in the estimates, which is left out when it is judged.
    double slips = 0, sibling = 0;
    Verdict verdict;
  };

  std::vector<Link> links_of(TextView text, double count) const;
  void weigh(Suspect& suspect) const;
  void estimate();

  std::vector<Entry> entries_;
  Grain grain_;
  KeyIndex positions_;
  Neighbours neighbours_;
  CharacterModel characters_;
  std::vector<Verdict> verdicts_;
  std::vector<Suspect> suspects_;

  double dirt_ = 0, total_ = 0, slips_ = 0, plain_slips_ = 0, legitimate_ = 0;
  std::array<double, kEditKinds> siblings_{};
  std::array<double, kOperations> slips_by_operation_{};
  // Legitimate entries by the bit width of their count.
  std::array<double, 64> by_count_{};
};

}  // namespace askance::checking
