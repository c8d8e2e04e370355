// These headers compile several times faster than paddle/extension.h, which adds pybind11 and the graph passes.
#include "paddle/phi/api/ext/dispatch.h"
#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/api.h"
#include "relu.h"

using paddle::Grad;
using paddle::Tensor;
using Tensors = std::vector<Tensor>;
namespace ops = paddle::experimental;

// Paddle makes each input of a custom operator contiguous.
static Tensors Gate(const Tensor& x, const Tensor& values) {
  PD_CHECK(x.is_cpu(), "this operator runs on the CPU");
  Tensor out = ops::empty(x.shape(), x.dtype(), x.place());
  if (x.numel() == 0) return {out};
  PD_DISPATCH_FLOATING_TYPES(x.type(), "relu", ([&] {
    keep_where_positive(values.data<data_t>(), x.data<data_t>(), out.data<data_t>(), x.numel());
  }));
  return {out};
}

static Tensors Relu(const Tensor& x) { return Gate(x, x); }

PD_BUILD_OP(example_relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Relu));

PD_BUILD_GRAD_OP(example_relu).Inputs({"Out", Grad("Out")}).Outputs({Grad("X")}).SetKernelFn(PD_KERNEL(Gate));

PD_BUILD_DOUBLE_GRAD_OP(example_relu)
    .Inputs({"Out", Grad(Grad("X"))})
    .Outputs({Grad(Grad("Out"))})
    .SetKernelFn(PD_KERNEL(Gate));

static Tensors Linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return {ops::add(ops::matmul(x, weight), bias)};
}

static Tensors LinearBackward(const Tensor& x, const Tensor& weight, const Tensor& grad_out) {
  return {ops::matmul(grad_out, weight, false, true), ops::matmul(x, grad_out, true, false), ops::sum(grad_out, {0})};
}

PD_BUILD_OP(example_linear).Inputs({"X", "Weight", "Bias"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Linear));

PD_BUILD_GRAD_OP(example_linear)
    .Inputs({"X", "Weight", Grad("Out")})
    .Outputs({Grad("X"), Grad("Weight"), Grad("Bias")})
    .SetKernelFn(PD_KERNEL(LinearBackward));
