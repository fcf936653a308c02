#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "espalier/precision.h"

namespace espalier::cpu {

/// Those that this CPU has kernels for, best first.
std::vector<std::string> instruction_sets();

/// The one that the kernels run on, which is the best unless another was chosen.
std::string instruction_set();

/// For the whole process, before any layer is packed. Throws Error unless the CPU has `name`.
void use_instruction_set(std::string_view name);

/// Whether the instruction set in use multiplies bf16 numbers as they are.
bool has_bf16();

/// Whether one of its instructions adds up four products of bytes.
bool has_byte_dots();

/// Whether it adds up the products of a run of words in 16 bits instead, as x86 otherwise does.
bool sums_bytes_in_runs();

/// The precision whose products are fastest on the instruction set in use.
Precision fastest_precision();

}  // namespace espalier::cpu
