#pragma once

#include "decoder/cuda/step_arguments.h"

namespace espalier::test {

/// Runs the kernel's own source for each utterance. fibres.cpp and threads.cpp each define it.
void run_on_host(const cuda::StepArguments& arguments);

}  // namespace espalier::test
