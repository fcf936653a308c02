#include "decoder/cuda/device_search.h"

#include <bit>

#include "decoder/cuda/beams.h"
#include "decoder/cuda/cached_network.h"

namespace espalier::cuda {
namespace {

std::int64_t rounded_up(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

/// Room for an encoded batch like `sample`, of `utterances` and `tokens`.
EncodedBatch room_for(const EncodedBatch& sample, std::int64_t utterances, std::int64_t tokens) {
  const auto resized = [&](const torch::Tensor& tensor, int dimension, std::int64_t size) {
    std::vector<std::int64_t> shape = tensor.sizes().vec();
    shape[0] = utterances;
    shape[dimension] = size;
    return tensor.new_empty(shape);
  };
  const auto fixed = [&](const torch::Tensor& tensor) {
    return resized(tensor, 0, sample.attended_items == 0 ? 1 : utterances);
  };
  const std::int64_t attended = sample.attended_items + tokens;
  return {{fixed(sample.fixed.inputs), fixed(sample.fixed.contexts), fixed(sample.fixed.keys)},
          resized(sample.copy_inputs, 1, 2 * tokens),
          resized(sample.copy_keys, 1, 2 * tokens),
          {resized(sample.memory.keys, 3, attended), resized(sample.memory.values, 2, attended),
           resized(sample.memory.lengths, 0, utterances)},
          sample.attended_items};
}

/// Copies `source` into the first corner of `target`, and fills the rest with `padding`.
void copy_padded(const torch::Tensor& source, const torch::Tensor& target, int padding = 0) {
  target.fill_(padding).as_strided(source.sizes(), target.strides()).copy_(source);
}

}  // namespace

/// The memory that a batch is searched in, and perhaps a graph of one step over it.
class DeviceSearch::Workspace {
 public:
  Workspace(const DeviceSearch& owner, EncodedBatch encoded, const SearchOptions& options)
      : accelerator_(owner.accelerator_),
        encoded_(std::move(encoded)),
        network_(owner.network_, encoded_, options.beam, first_horizon),
        beams_(accelerator_, options, owner.bonuses_, static_cast<int>(encoded_.copy_keys.size(0)),
               static_cast<int>(owner.network_.space.first_copy + encoded_.copy_keys.size(1)),
               first_horizon) {}

  /// Overwrites its encoded batch with one that is no larger.
  void load(const EncodedBatch& batch) const {
    copy_padded(batch.fixed.inputs, encoded_.fixed.inputs);
    copy_padded(batch.fixed.contexts, encoded_.fixed.contexts);
    copy_padded(batch.fixed.keys, encoded_.fixed.keys);
    copy_padded(batch.copy_inputs, encoded_.copy_inputs);
    copy_padded(batch.copy_keys, encoded_.copy_keys);
    copy_padded(batch.memory.keys, encoded_.memory.keys);
    copy_padded(batch.memory.values, encoded_.memory.values);
    copy_padded(batch.memory.lengths, encoded_.memory.lengths, 1);
  }

  std::vector<SearchResult> run(std::span<const Masks> masks, Launch launch) {
    // The copies share the workspace's memory until they outgrow it, which leaves its graph whole.
    CachedNetwork network = network_;
    Beams beams = beams_;
    network.start();
    beams.start(masks);
    int steps = 0;
    for (int horizon = first_horizon; steps == 0 || !beams.done();) {
      if (steps == horizon) {
        network.double_steps();
        beams.double_steps();
        horizon *= 2;
      }
      for (const int pause = steps + steps_between_checks; steps < pause; ++steps) {
        // Libraries set themselves up in a first step, which a capture would not allow.
        if (launch == Launch::graph && steps == 1 && !replay_) {
          replay_ = accelerator_.record([this] { step(network_, beams_); });
        }
        replay_&& steps < first_horizon ? replay_() : step(network, beams);
      }
    }
    return beams.results(steps);
  }

 private:
  static_assert(first_horizon % steps_between_checks == 0);

  static void step(CachedNetwork& network, const Beams& beams) {
    beams.step(network.step(beams.step_inputs(), beams.parents()));
  }

  const Accelerator& accelerator_;
  EncodedBatch encoded_;
  CachedNetwork network_;
  Beams beams_;
  std::function<void()> replay_;
};

DeviceSearch::DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network,
                           const SearchOptions& usual)
    : accelerator_(accelerator),
      network_(network),
      bonuses_(network.clue_bonuses()),
      usual_(usual) {}

DeviceSearch::~DeviceSearch() = default;

std::vector<SearchResult> DeviceSearch::run(std::span<const Masks> masks,
                                            const EncodedBatch& encoded,
                                            const SearchOptions& options, int lane, Launch launch) {
  if (launch == Launch::eager || options != usual_) {
    return Workspace(*this, encoded, options).run(masks, Launch::eager);
  }
  const Bucket bucket{rounded_up(std::ssize(masks)), rounded_up(encoded.copy_keys.size(1) / 2)};
  std::unique_ptr<Workspace>& workspace = workspaces_[lane][bucket];
  if (!workspace) {
    workspace =
        std::make_unique<Workspace>(*this, room_for(encoded, bucket.first, bucket.second), usual_);
  }
  workspace->load(encoded);
  return workspace->run(masks, launch);
}

void DeviceSearch::release() {
  workspaces_ = {};
}

}  // namespace espalier::cuda
