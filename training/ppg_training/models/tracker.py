"""The rate tracker: a network that follows the heart rate through short spectra.

Every layer slides across the rates, so what it learns at one rate holds at all. Its state has a row
for each rate, and a gate decides how much of each row a new second replaces. Tensors are
(batch, 1, rate, channel), as in the student.
"""

import torch
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_sdk.rate_network import STATE_WIDTH

_HIDDEN = 24


class _AcrossRates(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, (1, kernel), padding=(0, kernel // 2))

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.relu6(self.conv(rows.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)


def _best_of_rates(rows: Tensor) -> Tensor:
    """Pooling trains three times as fast as `amax`."""
    best = nn.functional.max_pool2d(rows.permute(0, 3, 1, 2), (1, frontend.RATE_BINS))
    return best.permute(0, 2, 3, 1)


class RateTracker(nn.Module):
    """Reads whole examples, for training."""

    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Sequential(
            _AcrossRates(frontend.RATE_CHANNELS, _HIDDEN, 5), _AcrossRates(_HIDDEN, STATE_WIDTH, 3)
        )
        self.rivals = nn.Linear(2 * STATE_WIDTH, STATE_WIDTH)
        """Tells each rate what the best of all rates holds."""
        self.update = _AcrossRates(2 * STATE_WIDTH, 2 * STATE_WIDTH, 5)
        self.rate = nn.Linear(STATE_WIDTH, 1)
        self.no_pulse = nn.Linear(STATE_WIDTH, 1)
        # ReLU6 passes no gradient at its ends, so the gates start half open and the rows above 0.
        with torch.no_grad():
            assert self.update.conv.bias is not None
            self.update.conv.bias.copy_(torch.tensor([2.5] * STATE_WIDTH + [0.7] * STATE_WIDTH))

    def advance(self, seen: Tensor, state: Tensor) -> Tensor:
        best = torch.cat([_best_of_rates(seen), _best_of_rates(state)], 3)
        both = self.update(torch.cat([seen + self.rivals(best), state], 3))
        gate, new = both[..., :STATE_WIDTH], both[..., STATE_WIDTH:]
        present: Tensor = state + (new - state) * (gate * (1 / 6))
        return present

    def logits(self, state: Tensor) -> Tensor:
        """One for each rate, then one for no pulse."""
        absent = self.no_pulse(_best_of_rates(state))
        return torch.cat([self.rate(state).flatten(1), absent.flatten(1)], 1)

    def states(self, spectra: Tensor) -> Tensor:
        """From (batch, second, rate, channel), the state after each second."""
        by_second = spectra.transpose(0, 1).flatten(0, 1).unsqueeze(1)
        seen = self.read(by_second).split(len(spectra))
        states = [torch.zeros_like(seen[0])]
        for second in seen:
            states.append(self.advance(second, states[-1]))
        return torch.cat(states[1:], 1)

    def forward(self, spectra: Tensor) -> Tensor:
        states = self.states(spectra)
        return self.logits(states.flatten(0, 1).unsqueeze(1)).float().view(*states.shape[:2], -1)


class StreamingTracker(nn.Module):
    """One second of `RateTracker`, which is what gets exported."""

    def __init__(self, tracker: RateTracker) -> None:
        super().__init__()
        self.tracker = tracker

    def forward(self, spectra: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        present = self.tracker.advance(self.tracker.read(spectra), past)
        return self.tracker.logits(present).softmax(1), present
