// These headers compile several times faster than torch/extension.h, which adds pybind11 and every op.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "relu.h"

using at::Tensor;

static Tensor gate(const Tensor& strided_x, const Tensor& strided_values) {
  Tensor x = strided_x.contiguous(), values = strided_values.contiguous();
  Tensor out = x.new_empty(x.sizes());
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "relu", [&] {
    keep_where_positive(values.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), x.numel());
  });
  return out;
}

static Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) { return x.matmul(weight).add(bias); }

TORCH_LIBRARY(example, m) {
  m.def("gate(Tensor x, Tensor values) -> Tensor");
  m.def("linear(Tensor x, Tensor weight, Tensor bias) -> Tensor");
}

TORCH_LIBRARY_IMPL(example, CPU, m) {
  m.impl("gate", gate);
  m.impl("linear", linear);
}
