#include <gtest/gtest.h>

#include "check/lexicon.h"
#include "compute/random.h"

namespace askance::checking {
namespace {

Text random_text(Random& random, Index longest, Index letters) {
  Text text(random.below(longest + 1), 'a');
  for (char32_t& c : text) c += static_cast<char32_t>(random.below(letters));
  return text;
}

Index plain_distance(const Text& a, const Text& b) {
  std::vector d(a.size() + 1, std::vector<Index>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      d[i][j] = static_cast<Index>(i + j);
      if (i == 0 || j == 0) continue;
      d[i][j] =
          std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d.back().back();
}

TEST(Edits, TheBandedDistanceEqualsTheWholeTable) {
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const Text a = random_text(random, 9, 3), b = random_text(random, 9, 3);
    const Index limit = 1 + random.below(5);
    ASSERT_EQ(edit_distance(a, b, limit), std::min(plain_distance(a, b), limit + 1))
        << encoded(a) << " " << encoded(b);
  }
}

TEST(Neighbours, FindEveryTextOneEditAwayAndFarOnesWithinTheLimit) {
  Random random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const Text source = random_text(random, 6, 3), text = random_text(random, 6, 3);
    const bool far = trial % 2 == 0;
    Neighbours neighbours;
    neighbours.add(source, 7, far);
    if (plain_distance(source, text) > (far ? 3 : 1)) continue;
    ASSERT_EQ(neighbours.near(text, 3), std::vector<Index>{7})
        << encoded(source) << " " << encoded(text);
  }
}

TEST(Letters, AnAccentIsOneEditAndSurvivesTheRoundTrip) {
  const std::string text = "Z\u00fcrich \u6771\u4eac \U0001f600";
  EXPECT_EQ(encoded(decoded(text)), text);
  EXPECT_EQ(edit_distance(decoded("Z\u00fcrich"), decoded("Zurich"), 3), 1);
  EXPECT_EQ(format_of(decoded("\u00c9cole 12-B")), U"Aa 99-A");
}

TEST(Lexicon, TellsATypoFromASibling) {
  std::vector<Lexicon::Entry> entries{
      {U"Birmingham", 400, 400}, {U"Manchester", 300, 300}, {U"Birmnigham", 1, 1}};
  for (char32_t digit = '1'; digit <= '9'; ++digit) {
    const double count = digit == '9' ? 1 : 10 * (digit - '0');
    entries.push_back({Text(U"Ward ") + digit, count, count});
  }
  const Lexicon lexicon(entries, {30, 0.34, 1});
  EXPECT_GT(lexicon.judge(U"Birmnigham").odds, 10);
  EXPECT_EQ(lexicon.judge(U"Birmnigham").source, 0);
  EXPECT_EQ(lexicon.judge(U"Manchestr").source, 1);
  EXPECT_GT(lexicon.judge(U"Manchestr").odds, 10);
  EXPECT_LT(lexicon.judge(U"Ward 9").odds, 1);
  EXPECT_EQ(lexicon.judge(U"Leeds").odds, 0);
}

}  // namespace
}  // namespace askance::checking
