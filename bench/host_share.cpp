// The host's time for each utterance on standard input when a GPU parses it, beside the CPU's for
// the whole parse. The kernels run once, on the host, and from then on their results are replayed.
// So it leaves out what CUDA itself takes to pin, copy, launch and wait.

#include <algorithm>
#include <ctime>
#include <iostream>

#include "cuda/host_run.h"
#include "decoder/cuda/accelerator.h"
#include "engine/stream/pipeline.h"
#include "engine/stream/result_record.h"

namespace espalier {
namespace {

using Arrays = std::vector<std::span<std::byte>>;

std::span<std::byte> bytes_of(auto* first, std::int64_t count) {
  return std::as_writable_bytes(std::span(first, count));
}

/// What the host reads back from each kernel.
struct ResultsOf {
  Arrays operator()(const cuda::TaggerKernel& kernel) const {
    const native::Segment last = kernel.texts[kernel.groups.count - 1];
    return {bytes_of(kernel.logits.first, (last.first + last.count) * kernel.logits.stride)};
  }

  Arrays operator()(const cuda::DraftKernel& kernel) const {
    const int count = kernel.groups.count;
    return {bytes_of(kernel.drafts, count),
            bytes_of(kernel.tags, most_drafted_intents * kernel.token_count),
            bytes_of(kernel.implied, count * most_drafted_intents * kernel.most_implied)};
  }

  Arrays operator()(const cuda::SearchKernel<cuda::DeviceDecoder>& kernel) const {
    const cuda::SearchArguments& in = kernel.arguments;
    return {bytes_of(in.endings, in.groups.count), bytes_of(in.trails, in.groups.count * in.room),
            bytes_of(in.finished, in.groups.count * in.options.n_best)};
  }

  Arrays operator()(const auto& /*other*/) const { return {}; }
};

/// For one caller, who makes the same launches in each round.
class Replayer final : public cuda::Accelerator {
 public:
  Replayer() : Accelerator(c10::kCPU) {}

  void rewind() { next_ = 0; }

  void launch(const cuda::ParsingKernel& kernel) const override {
    const bool is_new = next_ == stored_.size();
    if (is_new) {
      test::run_on_host(kernel);
    }
    for (const std::span<std::byte> array : std::visit(ResultsOf(), kernel)) {
      if (is_new) {
        stored_.emplace_back(array.begin(), array.end());
      }
      std::ranges::copy(stored_[next_++], array.begin());
    }
  }

 private:
  mutable std::vector<std::vector<std::byte>> stored_;
  mutable std::size_t next_ = 0;
};

/// Of the whole process, for each of `texts`, from text to JSON.
double microseconds(const Engine& engine, std::span<const std::string> texts) {
  const std::clock_t began = std::clock();
  for (std::span rest = texts; !rest.empty();) {
    std::vector<InputRow> rows(std::min(chunk_lines(engine), rest.size()));
    for (auto text = rest.begin(); InputRow& row : rows) {
      row.request.text = *text++;
    }
    rest = rest.subspan(rows.size());
    std::string printed;
    for (auto row = rows.begin();
         const Outcome& outcome : parse_rows(engine, rows, Workers::caller)) {
      printed += result_record(*row++, outcome);
    }
  }
  return 1e6 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC /
         static_cast<double>(texts.size());
}

}  // namespace
}  // namespace espalier

int main() try {
  using namespace espalier;
  std::vector<std::string> texts;
  for (std::string text; std::getline(std::cin, text);) {
    texts.push_back(text);
  }
  if (texts.empty()) {
    throw Error("give some utterances on standard input");
  }
  const TensorFile file = TensorFile::load(Parser::bundled_model());
  Replayer replayer;
  const Engine there(ModelInfo::read(file), file.tensors, {}, {&replayer});
  const Engine here(ModelInfo::read(file), file.tensors, {});
  microseconds(there, texts);

  constexpr int rounds = 21;
  std::array<std::vector<double>, 2> times;
  for (int round = 0; round < rounds; ++round) {
    replayer.rewind();
    times[0].push_back(microseconds(there, texts));
    times[1].push_back(microseconds(here, texts));
  }
  std::ranges::for_each(times, std::ranges::sort);
  std::cout << "microseconds for an utterance: " << times[0][rounds / 2] << " beside a GPU, and "
            << times[1][rounds / 2] << " without one\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
