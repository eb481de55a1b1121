#include "check/spelling_model.h"

#include <set>

#include "check/odds.h"
#include "compute/require.h"
#include "table/spelling.h"

namespace askance::checking {
namespace {

// Words and formats are short, so more than an edit or two makes another one.
constexpr Lexicon::Grain kValues{30, 0.34, 1}, kWords{26, 0, 1}, kFormats{2, 0.1, 2};
// Shorter words have too many legitimate neighbours, and longer texts have no format.
constexpr size_t kMinWord = 4, kMaxFormat = 48;
// Formats are usual if each has this share of the values, and the main ones have most.
constexpr double kUsualShare = 0.03, kUsualCover = 0.65, kMinFormatValues = 20;
constexpr size_t kMainFormats = 3;
// The share of values in other formats at which they are as likely a habit as slips.
constexpr double kFormatHabit = 0.015;
// The most that the odds of each grain can be, given how far its model is from the truth.
constexpr double kMaxValueOdds = 200, kMaxFormatOdds = 40, kMaxOddityOdds = 8;

// Words have more siblings than a column shows, since its rare words are a language's common ones.
constexpr double kWordEvidence = 0.3, kWordOdds = 1.5, kWordOddsPerDirt = 100;
constexpr double kFreeFormatOdds = 0.3, kFreeFormatOddsPerDirt = 15;

template <class Visit>
void for_words(const Text& text, const Visit& visit) {
  Text word;
  for (size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && is_letter(text[at])) {
      word.push_back(lower(text[at]));
      continue;
    }
    if (word.size() >= kMinWord) visit(word, at - word.size());
    word.clear();
  }
}

// Counts texts for a lexicon.
struct Tally {
  // Whether the text is new.
  bool add(const Text& text, bool trusted, bool vouches) {
    const int32_t position = positions.number(hash_of(text));
    const bool fresh = position == std::ssize(entries);
    if (fresh) entries.push_back({text});
    Lexicon::Entry& entry = entries[position];
    entry.witnesses += vouches ? 1 : 0;
    entry.trusted |= trusted;
    ++entry.count;
    return fresh;
  }

  Lexicon lexicon(Lexicon::Grain grain) {
    for (Lexicon::Entry& entry : entries) entry.witnesses = std::max(entry.witnesses, 1.0);
    return {std::move(entries), grain};
  }

  KeyIndex positions;
  std::vector<Lexicon::Entry> entries;
};

Text in_capitals(Text text) {
  std::ranges::transform(text, text.begin(), upper);
  return text;
}

}  // namespace

SpellingModel::SpellingModel(const Vocabulary& vocabulary, bool has_normal) {
  std::vector<Lexicon::Entry> values;
  for (Index e = 0; e < vocabulary.size(); ++e) {
    if (vocabulary.is_gap(e) || !vocabulary.is_written(e)) continue;
    const Vocabulary::Entry& entry = vocabulary[e];
    const double witnesses = has_normal ? std::max(entry.normal_count, 1) : entry.count;
    values.push_back({decoded(vocabulary.text(e)), static_cast<double>(entry.count), witnesses,
                      entry.normal_count > 0});
  }
  // Any two dates are a few edits apart.
  if (!holds_values(vocabulary.format().kind)) values_.emplace(values, kValues);
  learn_parts(values);
}

void SpellingModel::learn_parts(const std::vector<Lexicon::Entry>& values) {
  const bool has_normal = std::ranges::any_of(values, &Lexicon::Entry::trusted);
  Tally words, formats;
  double rows = 0, wordless = 0, spaced = 0;
  for (const Lexicon::Entry& value : values) {
    const Text& text = value.text;
    const double count = value.count;
    const bool trusted = value.trusted;
    rows += count;
    if (std::ranges::all_of(text, is_mark)) wordless += count;
    if (text.find(U"  ") != Text::npos) spaced += count;
    if (values_ && values_->judge(text).odds > 1) continue;
    ++distinct_;
    const bool vouches = trusted || !has_normal;
    for_words(text, [&](const Text& word, size_t) { words.add(word, trusted, vouches); });
    const Text format = format_of(text);
    if (format.size() <= kMaxFormat && formats.add(format, trusted, vouches))
      examples_.push_back(text);
  }
  wordless_share_ = wordless / std::max(rows, 1.0);
  spaced_share_ = spaced / std::max(rows, 1.0);
  double usual = 0, main = 0;
  for (Index f = 0; f < std::ssize(formats.entries); ++f) {
    const Lexicon::Entry& format = formats.entries[f];
    if (format.witnesses < std::max(kUsualShare * distinct_, 5.0)) continue;
    if (format.text.find('9') == Text::npos) continue;
    usual_formats_.push_back(f);
    usual += format.count;
  }
  std::ranges::stable_sort(usual_formats_, std::greater(),
                           [&](Index f) { return formats.entries[f].count; });
  for (size_t k = 0; k < std::min(usual_formats_.size(), kMainFormats); ++k)
    main += formats.entries[usual_formats_[k]].count;
  if (main < std::max(kUsualCover * distinct_, kMinFormatValues)) usual_formats_.clear();
  unusual_share_ = 1 - usual / std::max(distinct_, 1.0);
  if (values_) words_ = words.lexicon(kWords);
  formats_ = formats.lexicon(kFormats);
}

void SpellingModel::expect_slips(double dirt) {
  if (values_) values_->expect_slips(dirt);
  formats_->expect_slips(dirt);
}

Suspicion SpellingModel::judge(const std::string& utf8, double witnesses, bool trusted,
                               double dirt) const {
  const Text text = decoded(utf8);
  Suspicion found = judge_value(text);
  if (found.listed() || trusted) return found;
  if (std::ranges::all_of(text, is_mark)) {
    return {FindingKind::kFormat,
            tempered(rarity_odds(wordless_share_, kFormatHabit + dirt), kMaxOddityOdds),
            "it has no letter or digit, unlike the other values"};
  }
  if (const double odds = rarity_odds(spaced_share_, kFormatHabit);
      odds > 1 && text.find(U"  ") != Text::npos)
    return {FindingKind::kVariant, tempered(odds, kMaxOddityOdds),
            "it has a run of spaces, unlike the other values", single_spaced(utf8), 0.97};
  for (Suspicion part : {judge_words(text, dirt), judge_format(text, dirt)}) {
    // The parts were counted once for each value, and the same slip seldom happens twice.
    part.odds /= witnesses * witnesses;
    if (part.odds > found.odds) found = std::move(part);
  }
  return found;
}

Suspicion SpellingModel::judge_value(const Text& text) const {
  const Lexicon::Verdict verdict = values_ ? values_->judge(text) : Lexicon::Verdict();
  if (verdict.odds < kMinOdds) return {};
  const Lexicon::Entry& source = values_->entry(verdict.source);
  const bool variant = verdict.kind == EditKind::kVariant, marks = verdict.kind == EditKind::kMarks;
  const std::string expected = encoded(source.text);
  return {variant || marks ? FindingKind::kVariant : FindingKind::kMisspelling,
          tempered(verdict.odds, kMaxValueOdds),
          sentence(variant ? "only case or spacing tells it from "
                   : marks ? "only punctuation tells it from "
                           : "it is nearly ",
                   in_quotes(expected), ", which is in ", counted(source.count, "row")),
          expected, 0.99 * verdict.source_share};
}

Suspicion SpellingModel::judge_words(const Text& text, double dirt) const {
  Suspicion worst;
  if (!words_) return worst;
  for_words(text, [&](const Text& word, size_t at) {
    const Lexicon::Verdict verdict = words_->judge(word);
    const double odds = tempered(verdict.odds * kWordEvidence, kWordOdds + kWordOddsPerDirt * dirt);
    if (odds < std::max(worst.odds, kMinOdds)) return;
    const Lexicon::Entry& source = words_->entry(verdict.source);
    const Text written = text.substr(at, word.size());
    const auto capitals = static_cast<size_t>(
        std::ranges::count_if(written, [](char32_t c) { return lower(c) != c; }));
    Text right = 2 * capitals > word.size() ? in_capitals(source.text) : source.text;
    if (capitals > 0) right.front() = in_capitals(right).front();
    worst = {FindingKind::kMisspelling, odds,
             sentence(in_quotes(encoded(written)), " is nearly ", in_quotes(encoded(right)),
                      ", which is in ", counted(source.count, "other value")),
             encoded(Text(text).replace(at, word.size(), right)), 0.85 * verdict.source_share};
  });
  return worst;
}

Suspicion SpellingModel::judge_format(const Text& text, double dirt) const {
  const Text format = format_of(text);
  if (format.size() > kMaxFormat) return {};
  const Lexicon::Verdict verdict = formats_->judge(format);
  double odds = tempered(verdict.odds, kMaxFormatOdds);
  // Names and titles come in many formats, so an odd one counts only among many slips.
  if (!holds_codes())
    odds = tempered(odds * kWordEvidence, kFreeFormatOdds + kFreeFormatOddsPerDirt * dirt);
  Index source = verdict.source;
  if (holds_codes() && !has_usual_format(text)) {
    const double odd =
        tempered(rarity_odds(unusual_share_, kFormatHabit + 1.5 * dirt), kMaxOddityOdds);
    if (odds < kMinOdds) source = usual_formats_.front();
    odds = std::max(odds, odd);
  }
  if (odds < kMinOdds) return {};
  const Lexicon::Entry& usual = formats_->entry(source);
  auto [expected, chance] = repaired(text, [&](TextView t) { return format_of(t) == usual.text; });
  return {FindingKind::kFormat, odds,
          sentence("it breaks the format of ", counted(usual.count, "value"), " such as ",
                   in_quotes(encoded(examples_[source]))),
          std::move(expected), chance};
}

bool SpellingModel::has_usual_format(TextView text) const {
  const Text format = format_of(text);
  // Where numbers already come in several lengths, another length is nothing new.
  const auto outline = [&](Text of) {
    const auto digits = [](char32_t a, char32_t b) { return a == '9' && b == '9'; };
    if (usual_formats_.size() > 1) of.erase(std::unique(of.begin(), of.end(), digits), of.end());
    return of;
  };
  return std::ranges::any_of(
      usual_formats_, [&](Index f) { return outline(formats_->entry(f).text) == outline(format); });
}

std::pair<std::string, double> repaired(const Text& text,
                                        const std::function<bool(TextView)>& fits) {
  if (text.size() > 2 * kMaxFormat) return {};
  std::set<Text> found;
  const auto consider = [&](const Text& candidate) {
    if (!candidate.empty() && candidate != text && fits(candidate)) found.insert(candidate);
  };
  Text lowered = text, digits = text, stripped = text;
  std::ranges::transform(text, lowered.begin(), lower);
  const auto as_digit = [](char32_t c) {
    return lower(c) == 'o' ? U'0' : c == 'l' || c == 'I' ? U'1' : c;
  };
  std::ranges::transform(text, digits.begin(), as_digit);
  while (!stripped.empty() && !is_letter(stripped.back()) && !is_digit(stripped.back())) {
    stripped.pop_back();
    consider(stripped);
  }
  for (const Text& candidate : {lowered, in_capitals(text), digits}) consider(candidate);
  // A letter that looks like the digit that would fit was hardly a stray key.
  for (size_t at = 0; at < text.size(); ++at)
    consider(Text(text).replace(at, 1, 1, as_digit(text[at])));
  const bool settled = found.size() == 1;
  for (size_t at = 0; at < text.size() && !settled; ++at) {
    consider(Text(text).erase(at, 1));
    Text swapped = text;
    if (at > 0) std::swap(swapped[at - 1], swapped[at]);
    consider(swapped);
  }
  // A character may also have been replaced, and then no repair can tell by what.
  return found.size() == 1 ? std::pair(encoded(*found.begin()), 0.8)
                           : std::pair(std::string(), 0.0);
}

}  // namespace askance::checking
