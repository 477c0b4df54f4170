"""Run a model's linear layers in 8-bit integers, which are small and often faster than floats.

A few of a language model's activations are far larger than the rest, and one scale for a whole row
would round the others to nothing. So inputs and weights are first turned by the same orthogonal
matrix, which leaves their product unchanged and spreads the large values over many columns, as in
QuaRot (Ashkboos and others, 2024). Each token has its own scale, so none depends on its batch.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from scipy.linalg import hadamard

_BLOCK = 128
_WEIGHTS_AT_ONCE = 2**21
# FBGEMM shifts inputs to at most 255 and adds two products in 16 bits, so its weights get 7.
_LARGEST_WEIGHT = {"vnni": 127, "fbgemm": 63, "floats": 127}


def quantise(model: Any) -> None:
    """Convert a model in place. What is not a linear layer runs in float32."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(parent, name, _Linear(child))
    model.float()


def weight_bits() -> int:
    """Give the bits that a weight keeps on this processor, its sign included."""
    return _LARGEST_WEIGHT[_kernel()].bit_length() + 1


def _kernel() -> str:
    """Name the quickest way to multiply integers here. torch's own is very slow without VNNI."""
    if torch.cpu._is_vnni_supported():
        return "vnni"
    # torch means to drop its quantised tensors, which are the only way to reach FBGEMM.
    reachable = hasattr(torch, "_make_per_tensor_quantized_tensor")
    # The engine's name is not enough: torch 2.11 calls it "x86" on ARM too, and then fails.
    runs = torch.cpu._is_avx2_supported() and torch.backends.quantized.engine == "x86"
    return "fbgemm" if reachable and runs else "floats"


def _multiplier(weight: Any, kernel: str) -> Callable[[Any], Any]:
    """Return a function from rows of whole numbers to their products with the rows of weight."""
    weight = weight.to(torch.int8)
    if kernel == "vnni":
        return lambda rows: torch._int_mm(rows.to(torch.int8), weight.T).float()
    if kernel == "fbgemm":
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            quantised = torch._make_per_tensor_quantized_tensor(weight, 1.0, 0)
        packed = torch.ops.quantized.linear_prepack(quantised, None)
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        return lambda rows: multiply(rows, 1.0, 128, packed)
    parts = weight.split(_WEIGHTS_AT_ONCE // weight.shape[1])
    return lambda rows: torch.cat([part.float() @ rows.T for part in parts]).T.contiguous()


class _Linear(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, layer: Any) -> None:
        super().__init__()
        block = math.gcd(_BLOCK, layer.in_features)
        self.turn = torch.from_numpy(hadamard(block) / math.sqrt(block)).float()
        kernel = _kernel()
        weight, self.scales = self._rounded(layer.weight.detach().float(), _LARGEST_WEIGHT[kernel])
        self.multiply = _multiplier(weight, kernel)
        self.bias = layer.bias

    def _rounded(self, values: Any, limit: int = 127) -> tuple[Any, Any]:
        """Return each row, turned, as whole numbers within the limit, and what 1 is worth in it."""
        turned = (values.reshape(-1, len(self.turn)) @ self.turn).view(-1, values.shape[-1])
        largest = torch.maximum(turned.amax(dim=1, keepdim=True), -turned.amin(dim=1, keepdim=True))
        scales = largest.clamp_(min=1e-12) / limit
        return turned.div_(scales).round_(), scales

    def forward(self, inputs: Any) -> Any:
        integers, scales = self._rounded(inputs)
        outputs = self.multiply(integers).mul_(scales).mul_(self.scales.T)
        if self.bias is not None:
            outputs += self.bias
        return outputs.view(*inputs.shape[:-1], -1)
