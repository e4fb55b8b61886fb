"""The knowledge distillation loss of section 3.4."""

import torch
from torch import Tensor

from l2pg.learning.cnn.gradients import TEACHER_TEMPERATURE


def distillation_loss(
    student: Tensor, teacher: Tensor, temperature: float = TEACHER_TEMPERATURE
) -> Tensor:
    """Eq. 9 and 10 from logits, as a mean over the batch.

    Raising probabilities to 1 / K and normalising is a softmax of the logits over K.
    """
    target = torch.softmax(teacher / temperature, dim=1)
    return -(target * torch.log_softmax(student / temperature, dim=1)).sum(dim=1).mean()
