#pragma once

#include <array>

#include "askance/check.h"

namespace askance::checking {

// A slip that writes `factor * value + offset` for a value.
struct NumberSlip {
  FindingKind kind;
  double factor, offset;
  // Its share of a column's cells, before any is seen.
  double rate;
  const char* words;
  // Parts of the name of a column that may hold this quantity.
  std::string_view hints;

  double undone(double written) const { return (written - offset) / factor; }
};

inline constexpr std::string_view kMass = "weight mass kg lb pound",
                                  kLength = "length height width size cm inch",
                                  kDistance = "dist km mile speed mph",
                                  kHeight = "height alt elev depth feet ft metre meter",
                                  kDuration = "duration time min sec hour",
                                  kTemperature = "temp celsius fahrenheit deg";
inline constexpr double kShiftRate = 2e-4, kUnitRate = 3e-5;
inline constexpr auto kNumberSlips = std::to_array<NumberSlip>({
    {FindingKind::kSign, -1, 0, kShiftRate, "the sign may be wrong"},
    {FindingKind::kDecimalPoint, 10, 0, kShiftRate, "it may be 10 times too large"},
    {FindingKind::kDecimalPoint, 100, 0, kShiftRate, "it may be 100 times too large"},
    {FindingKind::kDecimalPoint, 1000, 0, kShiftRate, "it may be 1,000 times too large"},
    {FindingKind::kDecimalPoint, 0.1, 0, kShiftRate / 2, "it may be 10 times too small"},
    {FindingKind::kDecimalPoint, 0.01, 0, kShiftRate / 2, "it may be 100 times too small"},
    {FindingKind::kDecimalPoint, 0.001, 0, kShiftRate / 2, "it may be 1,000 times too small"},
    {FindingKind::kUnit, 2.20462, 0, kUnitRate, "it may be in pounds, among kilograms", kMass},
    {FindingKind::kUnit, 1 / 2.20462, 0, kUnitRate, "it may be in kilograms, among pounds", kMass},
    {FindingKind::kUnit, 2.54, 0, kUnitRate, "it may be in centimetres, among inches", kLength},
    {FindingKind::kUnit, 1 / 2.54, 0, kUnitRate, "it may be in inches, among centimetres", kLength},
    {FindingKind::kUnit, 1.60934, 0, kUnitRate, "it may be in kilometres, among miles", kDistance},
    {FindingKind::kUnit, 1 / 1.60934, 0, kUnitRate, "it may be in miles, among kilometres",
     kDistance},
    {FindingKind::kUnit, 3.28084, 0, kUnitRate, "it may be in feet, among metres", kHeight},
    {FindingKind::kUnit, 1 / 3.28084, 0, kUnitRate, "it may be in metres, among feet", kHeight},
    {FindingKind::kUnit, 60, 0, kUnitRate, "it may be in seconds, among minutes", kDuration},
    {FindingKind::kUnit, 1 / 60.0, 0, kUnitRate, "it may be in minutes, among seconds", kDuration},
    {FindingKind::kUnit, 1.8, 32, kUnitRate, "it may be in Fahrenheit, among Celsius",
     kTemperature},
    {FindingKind::kUnit, 1 / 1.8, -32 / 1.8, kUnitRate, "it may be in Celsius, among Fahrenheit",
     kTemperature},
});

}  // namespace askance::checking
