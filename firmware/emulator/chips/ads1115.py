"""The ADS1115 converter, and its 12-bit sibling, the ADS1015."""

import math

from glovebench.firmware.emulator.chips.analog import AnalogInputs
from glovebench.firmware.emulator.chips.registers import I2cChip, as_words

_RESULT, _CONFIG, _LOW_LIMIT, _HIGH_LIMIT = range(4)
_START, _ONE_SHOT = 0x8000, 0x0100
_RANGES_V = 6.144, 4.096, 2.048, 1.024, 0.512, 0.256, 0.256, 0.256
_RATES_HZ = {
    16: (8, 16, 32, 64, 128, 250, 475, 860),
    12: (128, 250, 490, 920, 1600, 2400, 3300, 3300),
}
_PAIRS = (0, 1), (0, 3), (1, 3), (2, 3)


class Ads1115(I2cChip):
    """Its inputs are ADS`first` and the three after it."""

    def __init__(self, analog: AnalogInputs, first: int, bits: int = 16) -> None:
        self._analog, self._first, self._bits = analog, first, bits
        self.used: dict[int, None] = {}  # the inputs that were converted, in that order
        self.power_up()

    def power_up(self) -> None:
        self._words, self._pointer = [0, 0x0583, 0x8000, 0x7FFF], 0
        self._started_s, self.pulse_hz = math.inf, 0.0

    def write(self, time_s: float, data: bytes) -> None:
        self._pointer = data[0] & 3 if data else self._pointer
        if len(data) < 3 or self._pointer == _RESULT:
            return
        self._convert(time_s)
        self._words[self._pointer] = word = data[1] << 8 | data[2]
        config = self._words[_CONFIG]
        if self._pointer == _CONFIG:
            self._started_s = time_s if word & _START or not word & _ONE_SHOT else math.inf
            self.used |= dict.fromkeys(self._inputs)
        # These two limits turn the comparator's pin into a signal of each conversion.
        signals = self._words[_HIGH_LIMIT] >= 0x8000 > self._words[_LOW_LIMIT] and config & 3 != 3
        self.pulse_hz = min(self._rate_hz, 1000) if signals and not config & _ONE_SHOT else 0.0
        self.pulses_low = not config & 0x08

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        self._convert(time_s)
        word = self._words[self._pointer]
        if self._pointer == _CONFIG:
            word = word & ~_START | _START * (self._started_s == math.inf)
        return (word.to_bytes(2, "big") * (count + 1))[offset % 2 :][:count]

    @property
    def _rate_hz(self) -> int:
        return _RATES_HZ[self._bits][self._words[_CONFIG] >> 5 & 7]

    @property
    def _inputs(self) -> list[int]:
        """The positive one, and the negative one unless that is ground."""
        choice = self._words[_CONFIG] >> 12 & 7
        return [self._first + each for each in (_PAIRS[choice] if choice < 4 else [choice - 4])]

    def _convert(self, time_s: float) -> None:
        """Until a conversion has finished, the result is the one before it."""
        config = self._words[_CONFIG]
        if time_s < self._started_s + 1 / self._rate_hz:
            return
        done = 1 if config & _ONE_SHOT else int((time_s - self._started_s) * self._rate_hz)
        done_s = self._started_s + done / self._rate_hz
        high, *low = (self._analog.ads_volts(done_s, each) for each in self._inputs)
        counts = (high - sum(low)) / _RANGES_V[config >> 9 & 7] * 32768
        spare = 16 - self._bits
        self._words[_RESULT] = int.from_bytes(as_words([counts], ">"), "big") >> spare << spare
        if config & _ONE_SHOT:
            self._started_s = math.inf
