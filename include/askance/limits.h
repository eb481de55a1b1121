#pragma once

#include "askance/runtime.h"

/// Larger inputs are refused before memory is set aside for them.
namespace askance::limits {

inline constexpr Index kColumns = 20'000;
/// Columns after categories and times are spread over several numbers each.
inline constexpr Index kFeatures = 50'000;
inline constexpr Index kCategoryLevels = 1'000'000;
inline constexpr Index kInducingPoints = 4'096;
/// Latent dimensions, units in a hidden layer, outputs of an inner GP layer, and paths.
inline constexpr Index kWidth = 8'192;
inline constexpr Index kLayers = 32;
inline constexpr Index kImportanceSamples = 256;
inline constexpr Index kBatchRows = 1 << 20;
/// A model in memory, with its factors, and a model file.
inline constexpr Index kModelBytes = Index{1} << 30;

}  // namespace askance::limits
