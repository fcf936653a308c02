#include "cuda/mock_device.h"

#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <c10/util/ScopeExit.h>
#include <torch/library.h>

#include "cuda/host_block.h"
#include "cuda/host_run.h"
#include "cuda/mock_addresses.h"
#include "layers/cuda/device_lstm.h"

namespace espalier::test {
namespace {

const c10::Device mock(c10::kPrivateUse1, 0);

/// An operation is under way, so copies are the mock's own doing.
thread_local bool computing = false;

/// Does one piece of the device's work.
void perform(const auto& work) {
  const bool before = std::exchange(computing, true);
  const auto restore = c10::make_scope_exit([before] { computing = before; });
  work();
}

void count(int MockMeters::* meter) {
  if (!computing) {
    const MockAccess one_at_a_time;
    ++(mock_meters().*meter);
  }
}

at::Tensor transfer(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  if (to.is_cpu() || (from.is_cpu() && !non_blocking)) {
    count(&MockMeters::waits);
  }
  perform([&] {
    MockAccess access;
    const auto on_host = [&](const at::Tensor& tensor) {
      if (tensor.is_cpu()) {
        return tensor;
      }
      access.open(tensor.storage().data());
      return at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), tensor.dtype());
    };
    on_host(to).copy_(on_host(from));
  });
  return to;
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                         std::optional<at::ScalarType> type, std::optional<at::Layout> /*layout*/,
                         std::optional<at::Device> /*device*/, std::optional<bool> /*pinned*/) {
  return at::detail::empty_strided_generic(sizes, strides, &mock_allocator(),
                                           c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                           c10::dtype_or_default(type));
}

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
                 std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(sizes, &mock_allocator(),
                                   c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                   c10::dtype_or_default(type), format);
}

const at::Tensor& resize_empty(const at::Tensor& self, at::IntArrayRef sizes,
                               std::optional<at::MemoryFormat> /*format*/) {
  if (self.sizes() != sizes) {
    TORCH_CHECK(self.numel() == 0, "the mock device resizes only empty tensors");
    self.unsafeGetTensorImpl()->set_storage_keep_dtype(self.new_empty(sizes).storage());
    self.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  }
  return self;  // NOLINT(bugprone-return-const-ref-from-parameter): libtorch's signature
}

at::Tensor copy_and_resize(const at::Tensor& from, const at::Tensor& to) {
  return transfer(from, resize_empty(to, from.sizes(), {}), false);
}

/// CUDA takes a host scalar only in elementwise arithmetic, and this allows no more.
void check_devices(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments) {
  const bool elementwise = op.hasTag(at::Tag::pointwise);
  for (const c10::IValue& argument : arguments) {
    argument.visit([&](const c10::IValue& part) {
      if (part.isTensor() && part.toTensor().defined() && part.toTensor().is_cpu()) {
        TORCH_CHECK(elementwise && part.toTensor().dim() == 0, op.operator_name(),
                    " was given tensors of two devices");
      }
      return false;
    });
  }
}

void compute(const c10::OperatorHandle& op, c10::Stack* stack) {
  check_devices(op, torch::jit::last(stack, op.schema().arguments().size()));
  if (op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape)) {
    count(&MockMeters::waits);
  }
  count(&MockMeters::operations);
  perform([&] { at::native::cpu_fallback(op, stack); });
}

struct Hooks final : at::PrivateUse1HooksInterface {
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
};

struct Guard final : c10::impl::NoOpDeviceGuardImpl<c10::kPrivateUse1> {
  c10::Device exchangeDevice(c10::Device /*device*/) const override { return mock; }
  c10::Device getDevice() const override { return mock; }
  c10::Stream getStream(c10::Device /*device*/) const noexcept override { return only_stream(); }
  c10::Stream getNewStream(c10::Device /*device*/, int /*priority*/) const override {
    return only_stream();
  }
  c10::Stream exchangeStream(c10::Stream /*stream*/) const noexcept override {
    return only_stream();
  }
  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {}

  static c10::Stream only_stream() { return c10::Stream(c10::Stream::DEFAULT, mock); }
};

/// Tells libtorch of the device, for as long as it lives.
class Registration {
 public:
  Registration() {
    c10::register_privateuse1_backend("mock");
    c10::impl::registerDeviceGuard(mock.type(), &guard_);
    at::RegisterPrivateUse1HooksInterface(&hooks_);
    others_.fallback(torch::CppFunction::makeFromBoxedFunction<&compute>());
    own_.impl("empty.memory_format", empty);
    own_.impl("empty_strided", empty_strided);
    own_.impl("resize_", resize_empty);
    own_.impl("_copy_from", transfer);
    own_.impl("_copy_from_and_resize", copy_and_resize);
    own_.impl("as_strided", at::native::as_strided_tensorimpl);
    own_.impl("view", at::native::view);
    own_.impl("_reshape_alias", at::native::_reshape_alias);
    with_gradients_.impl("_has_compatible_shallow_copy_type",
                         [](const at::Tensor&, const at::Tensor&) { return true; });
  }

 private:
  static torch::Library library(const char* space, c10::DispatchKey key) {
    return {torch::Library::IMPL, space, key, __FILE__, __LINE__};
  }

  Guard guard_;
  Hooks hooks_;
  torch::Library others_ = library("_", c10::DispatchKey::PrivateUse1);
  torch::Library own_ = library("aten", c10::DispatchKey::PrivateUse1);
  torch::Library with_gradients_ = library("aten", c10::DispatchKey::AutogradPrivateUse1);
};

void launch_lstm(const cuda::LstmKernel& kernel) {
  MockAccess access;
  open_addresses(kernel, access);
  ++mock_meters().launches;
  run_on_host(kernel);
}

class MockAccelerator final : public cuda::Accelerator {
 public:
  MockAccelerator() : Accelerator(mock) { cuda::lstm_launcher(mock.type()) = launch_lstm; }

  void launch(const cuda::ParsingKernel& kernel) const override {
    MockAccess access;
    open_addresses(kernel, access);
    MockMeters& meters = mock_meters();
    ++meters.launches;
    weight_bytes_read = 0;
    run_on_host(kernel);
    if (const auto* search = std::get_if<cuda::SearchKernel<cuda::DeviceDecoder>>(&kernel)) {
      meters.searched += meters.last_searched = search->arguments.groups.count;
      meters.weight_bytes += weight_bytes_read;
    }
  }
};

}  // namespace

const cuda::Accelerator& mock_accelerator() {
  static const Registration registration;
  static const MockAccelerator accelerator;
  return accelerator;
}

}  // namespace espalier::test
