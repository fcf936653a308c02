// What both of the plugin's entry points say of it.

#pragma once

#include <espalier/options.h>
#include <array>

namespace conv {

inline constexpr const char* name = "conv";
inline constexpr const char* help = "dilated, gated convolutions over the words";

inline constexpr auto options = std::to_array<espalier::OptionSpec>({
    {"width", "128", "the size of every vector"},
    {"layers", "4", "convolutions; with four, a token sees 15 others on each side"},
});

}  // namespace conv
