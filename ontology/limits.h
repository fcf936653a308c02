#pragma once

/// Every fixed limit on input. Past one, the refusal names it.
namespace espalier::limits {

inline constexpr int utterance_bytes = 64 * 1024;
inline constexpr int line_bytes = 4 * 1024 * 1024;
inline constexpr int json_depth = 64;
inline constexpr int json_keys = 4096;
inline constexpr int tokens = 512;
inline constexpr int intents_per_frame = 64;
inline constexpr int slots_per_intent = 256;
inline constexpr int beam = 64;
inline constexpr int steps = 4096;

}  // namespace espalier::limits
