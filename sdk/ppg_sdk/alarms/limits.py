"""Every fixed number of the alarms, and why it has that value."""

from typing import Final

LIMIT_DELAY_S: Final = 3
"""Past a limit. Monitors allow 10 s, and the heart rate, a mean over 10 s, uses most of them."""
HYSTERESIS_BPM: Final = 3
RECOVERY_S: Final = 5
"""An alarm ends once the rate has been that far inside its limit for this long."""
EXTREME_BELOW_BPM: Final = 10
EXTREME_ABOVE_BPM: Final = 20
"""Beyond the limits, which makes the usual 40 and 140. There is then no delay."""
SLOW_BEATS: Final = 3
FAST_BEATS: Final = 8
"""So many beats in a row past a limit are an alarm if their rate is extreme, whatever the mean."""
OUTLASTS_SILENCE_S: Final = 30
"""With no rate, nothing says that a rate alarm is over. After this, `no_signal` stands alone."""

ASYSTOLE_S: Final = 4
"""The usual definition. A pause has a high priority from here."""
BEAT_REPORTED_WITHIN_S: Final = 3
"""Of its upstroke. A pause waits this long for the beat that gives its exact length."""
PULSE_LOST_S: Final = 10
"""A pause that has not ended by then is taken for a pulse that has stopped."""

NO_SIGNAL_DELAY_S: Final = 15
"""With no heart rate. A stream needs 8 s to find a pulse, and most knocks are over sooner."""
SENSOR_OFF_DELAY_S: Final = 3
"""The device's own word needs no wait, beyond a probe that is being adjusted."""
SIGNAL_BACK_S: Final = 3
"""Of heart rates in a row, so that a stray one does not end the alarm."""

SPO2_DELAY_S: Final = 10
"""Under the limit, as on bedside monitors. A deep breath or a knock dips it for less."""
DESATURATION_BELOW: Final = 10
DESATURATION_DELAY_S: Final = 3
"""Points under the limit, from where the priority is high and the delay is this short."""
SPO2_HYSTERESIS: Final = 1
"""The alarm ends once SpO2 has been this far over the limit for RECOVERY_S."""
