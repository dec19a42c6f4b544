"""The networks of one floor (table 1), and the losses between two floors (equations 19 to 24)."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.functional import l1_loss, logsigmoid, mse_loss

ENCODER_BLOCKS, DECODER_BLOCKS = 4, 5  # the table's nine residual blocks, divided as ComboGAN divides them


def _convolve(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, padding_mode="reflect", bias=False)
    return nn.Sequential(layer, nn.InstanceNorm2d(outputs), nn.ReLU())


def _enlarge(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    layer = nn.ConvTranspose2d(inputs, outputs, 3, stride, 1, stride - 1, bias=False)
    return nn.Sequential(layer, nn.InstanceNorm2d(outputs), nn.ReLU())


def _halve(inputs: int, outputs: int, normalise: bool = True) -> nn.Sequential:
    norm = nn.InstanceNorm2d(outputs) if normalise else nn.Identity()
    return nn.Sequential(nn.Conv2d(inputs, outputs, 4, 2, 1), norm, nn.LeakyReLU(0.2))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_convolve(width, width), _convolve(width, width)[:-1])

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


def encoder(width: int) -> nn.Sequential:
    return nn.Sequential(
        _convolve(3, width, kernel=7),
        _convolve(width, 2 * width, stride=2),
        _convolve(2 * width, 4 * width, stride=2),
        *(Residual(4 * width) for _ in range(ENCODER_BLOCKS)),
    )


class Domain(nn.Module):
    """One floor's networks. Images are (batch, 3, size, size), from -1 to 1. The paper's width is 64."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = encoder(width)
        self.decoder = nn.Sequential(
            *(Residual(4 * width) for _ in range(DECODER_BLOCKS)),
            _enlarge(4 * width, 4 * width, stride=1),
            _enlarge(4 * width, 2 * width, stride=2),
            nn.Sequential(nn.ConvTranspose2d(2 * width, 3, 3, 2, 1, 1), nn.Tanh()),
        )
        self.discriminator = nn.Sequential(  # gives the logit of D for each patch
            _halve(3, width, normalise=False),
            _halve(width, 2 * width),
            _halve(2 * width, 4 * width),
            _halve(4 * width, 8 * width),
            nn.Conv2d(8 * width, 1, 3, padding=1),
        )


class Losses(NamedTuple):
    """One direction's terms. Norms are taken per element, so the weights suit any image size."""

    adversarial: Tensor  # equations 21 and 22
    cycle: Tensor  # equation 20
    feature: Tensor  # equation 23

    def total(self, cycle_weight: float, feature_weight: float) -> Tensor:
        """Equations 19 and 24. The generators minimise this, and the discriminators maximise it."""
        return self.adversarial + cycle_weight * self.cycle + feature_weight * self.feature


def losses(source: Domain, target: Domain, image: Tensor, real: Tensor) -> Losses:
    """Translate an image to the target floor and back. `real` is a photo of the target floor."""
    code = source.encoder(image)
    fake = target.decoder(code)
    recoded = target.encoder(fake)
    return Losses(
        logsigmoid(target.discriminator(real)).mean() + logsigmoid(-target.discriminator(fake)).mean(),
        l1_loss(source.decoder(recoded), image),
        mse_loss(recoded, code).clamp(min=1e-12).sqrt(),
    )
