"""The parameter gates of section 3.3."""

import torch
from torch import Tensor, nn


class Gates(nn.Module):
    """The input gate `z` and the block gate `b` over one tensor of parameters.

    The weights multiply the parameters element by element or, with `matrix`, as a square
    matrix over their last dimension. The paper has no `bias`: both gates then start at one
    half, and every step halves the distance to the past. With a bias they start nearly open.
    """

    def __init__(self, shape: tuple[int, ...], bias: float, matrix: bool = False) -> None:
        super().__init__()
        shape = (shape[-1], shape[-1]) if matrix else shape
        self.w_z = nn.Parameter(torch.zeros(shape))
        self.w_b = nn.Parameter(torch.zeros(shape))
        self.bias = bias
        self._multiply = torch.matmul if matrix else torch.mul

    def forward(self, current: Tensor, past: Tensor) -> Tensor:
        z = torch.sigmoid(self._multiply(past, self.w_z) - self.bias)  # Eq. 6
        b = torch.sigmoid(self._multiply(current, self.w_b) + self.bias)  # Eq. 7
        return torch.addcmul(z * past, b, current)  # Eq. 8
