"""Every fixed number that a decision compares with, and why it has that value.

Those that depend on a network's weights are in its bundle: see `ppg_sdk.manifest`.
"""

from typing import Final

# What cannot be a pulse, whatever the network says

OVERDUE_S: Final = 3.4
"""With no beat: just over one at the slowest rate. A longer pause counts once it has ended."""
FEWEST_OVERTONES: Final = 0.012
"""A smaller share of the energy is a sine. Hum that is sampled near its own frequency is one."""
FEWEST_CONVERTER_LEVELS: Final = 2.5
"""A toggling last bit spans one level."""

# Locking on a pulse

SETTLING_S: Final = 2
"""At the start of a replay, the network has seen too little to tell the quality."""
SETTLED_CORRELATION: Final = 0.9
"""Those seconds are kept only if their beats are this alike, which those of noise are not."""
FEWEST_USABLE_TO_LOCK_S: Final = 5
"""Most of a replay, so that a few lucky seconds of noise do not lock."""

# Losing the lock

LOST_AFTER_S: Final = 6
"""With none of these usable. Five bad seconds do it, as the first discards the one before."""
PATCHY_SPAN_S: Final = 10
FEWEST_USABLE_IN_SPAN_S: Final = 3
"""With fewer, the polarity or the scale is probably wrong, and only a new search mends those."""
MOST_UNREPORTED_BEATS: Final = 50
"""Usable beats that have given no rate for this long are not the pulse that was locked on."""

# Status

PULSE_LIKELY: Final = 0.5
"""The probability at which a second is taken to hold a pulse."""
SIGHTING_SPAN_S: Final = 5
FEWEST_SIGHTINGS: Final = 3
"""One second with no pulse is not taken as an absence if this many of the last five had one.
After loud noise, the beat detector needs a moment to find a small pulse again."""
SLOWEST_BPM: Final = 20
FASTEST_BPM: Final = 250
"""The beat detector is built for this range."""
SHORTEST_RATE_COVER_S: Final = 4.0
"""Of whole beat intervals behind a heart rate. With less, one false beat moves it too far."""

# Motion hold-off: in lasting motion, a stride can pass for the pulse for a few seconds at a time

MOTION_MEMORY_S: Final = 30
MOVING_FROM: Final = 0.2
"""The mean shortfall of quality over that time. A still sensor stays far below it."""
STEADY_MEMORY_S: Final = 4
STEADY_FROM: Final = 0.88
"""The mean quality over that time. A stride seldom keeps it so high for so long."""

# The rate tracker

NEAR_RATE_BINS: Final = 2
"""Its confidence is the probability within this many bins of its rate: about 7 bpm."""
AGREEING_RATE_BINS: Final = 3
"""It agrees with the beats as far as this, which is 10 bpm."""
MOVING_G: Final = 0.06
"""The RMS acceleration. A hand on a handlebar passes it, and one on a desk does not."""
STRIDE_SHARE: Final = 0.4
"""Of the PPG, that the acceleration explains. An unrelated one explains about a fifth."""
TRACKER_MEMORY_S: Final = 3
"""After a longer break, its state describes another signal, and it starts afresh."""
MOTION_LINGERS_S: Final = 5
"""After the motion stops, it still fills most of the 8 s that the spectra describe."""
LARGEST_STEP_BPM: Final = 6
"""From the last rate, while it carries on. A larger step is a jump to a stride."""
FITTING_CORRELATION: Final = 0.7
FITTING_WITHIN: Final = 0.15
LONGEST_WITHOUT_FIT_S: Final = 2
"""While it carries on, it needs this often a beat that is so alike and so near its interval."""
SEEN_TO_CARRY_ON_S: Final = 4
"""In a row, with a pulse. Noise that follows a pulse can look like one for a second or two."""
CARRY_OVER_DOUBT_S: Final = 10
"""After this long with no rate, a peak near the last one may be anything."""
LONGEST_CARRY_S: Final = 60
"""Since the last trusted beats. A stride that crosses the pulse can lead the tracker away."""
LARGEST_DRIFT_BPM: Final = 12
"""From the last trusted beats, for the same reason. An accelerometer lifts both limits.
In motion, a rate this far from the last one is a new start."""
ABSENCE_MEMORY_S: Final = 5
"""The tracker's probability that there is no pulse is averaged over about this long."""
PULSE_DOUBTED_FROM: Final = 0.035
"""A runner's pulse seldom takes it so high. A stride with no pulse under it does."""
PULSE_PLAIN_BELOW: Final = 0.005
TO_START_ON_A_PLAIN_PULSE: Final = 0.88
"""A tracker can be right for minutes of a run, and never nearly certain."""
FIRST_ABSENCE: Final = 0.02
"""When it starts afresh, the pulse is neither doubted nor plain."""

# Beat back-fill

SAME_BEAT_S: Final = 0.15
"""A replay finds reported beats again within this. No two real beats are so close."""
LONGEST_BACK_FILL_S: Final = 12
"""Over a longer stretch, the earlier interval says little of where the beats should be."""
MOST_DOUBTFUL_BEATS: Final = 64
"""That stretch at the fastest rate, which bounds the memory."""
INTERVAL_BEATS: Final = 6
FEWEST_INTERVAL_BEATS: Final = 4
"""The expected interval is the median over this many beats, so that one odd beat is outvoted."""
OFF_TIME: Final = 0.25
"""The share of an interval by which a doubtful beat may miss its expected time."""

# Heartbeats that send no pulse

AF_LIKELY: Final = 0.3
"""From this probability of AF, every lost beat that the network expects is counted."""
PROBABLE_LOST_BEAT: Final = 0.5
RUN_OF_LOST_BEATS: Final = 0.8
"""Several probable ones in 10 s all count if this is their mean. Counting only some of a bigeminy's
weak beats gives a rate that is neither the heart's nor the pulse's."""
CLEAN_BEFORE_LOST_BEAT_S: Final = 3
"""An interval that began in a fault is not in the rate, so nothing is added for it."""
LARGEST_LOG_LOST_BEATS: Final = 2
"""About seven beats in one interval, which is more than any real one holds."""

# Pauses

PAUSE_S: Final = 2.0
"""The usual clinical limit."""
LONGEST_PAUSE_S: Final = 11
"""The lock waits this long. After that, the pulse has more likely shrunk than stopped."""

# When a statistic is given

SHORTEST_WINDOW_COVER_S: Final = 20
"""Of whole beat intervals behind HRV and the respiratory rate, which describe 30 s."""
FIRST_RHYTHM_S: Final = 10
"""The network was trained on no shorter clips."""
FEWEST_USABLE_FOR_RHYTHM_S: Final = 6
"""Most of such a clip."""

# Breathing

FAINTEST_BREATH: Final = 0.01
"""As a share of the pulse. Sampling alone makes identical beats swing nearly this much."""
FEWEST_BEATS_A_BREATH: Final = 2.2
"""The beats sample the breathing, so 2 is the limit. Near it, sway and alternans look the same."""
SWAYING_G: Final = 0.03
MOST_SWAYING_S: Final = 15
"""Of the last 30. A limb that rocks moves the pulse as breathing does, and too gently to spoil its
beats. An accelerometer's own noise stays under that level."""
NEAR_BREATHING_BPM: Final = 2
"""The confidence in a rate is the probability within this of it, about the references' error."""

# Rhythm labels

BRADYCARDIA_BELOW_BPM: Final = 60
TACHYCARDIA_ABOVE_BPM: Final = 100
"""The clinical limits for adults."""
PLAIN_SINUS: Final = 0.9
"""A fast pulse whose start was not seen, or an uneven one, is sinus only from this probability."""
PLAIN_SINUS_LIMIT_BPM: Final = 120
"""Above this rate, which SVT and flutter pass, no probability is enough."""
MAY_BE_AF_FROM: Final = 0.07
"""RMSSD as a share of the beat interval. AF is seldom more even than that."""
PLAIN_RUN_FROM_BPM: Final = 150
PLAIN_RUN: Final = 0.9
"""From that rate, this probability of the sudden rhythms is evidence of a run whose start was not
seen. Below that rate, a smooth sinus pulse can reach it in its first seconds."""
SINUS_LIMIT_BPM: Final = 190
"""From here, the rate alone is evidence against sinus rhythm at rest. An infant's comes near."""
SUDDEN_JUMP: Final = 1.35
"""The ratio of rates from three beats to the next three. The sinus node turns more slowly."""
JUMP_RAISES_RATE: Final = 1.15
"""Over what it was 30 s before. The rate is a mean, so it shows only a part of a jump at first."""
RUN_LIKELY: Final = 0.7
"""The probability of the sudden rhythms together at which the network believes in a run."""
RUN_ENDS_BELOW: Final = 0.85
"""Of the fastest rate since the jump. SVT and VT hold their rate until they stop."""
BIGEMINY_FROM: Final = 0.25
ALTERNATING_FROM: Final = 1.8
"""RMSSD as a share of the interval, and over SDNN. Strict alternation makes the second 2."""
FOLLOWS_BREATHING_FROM: Final = 1.8
SHORTEST_ERRATIC_COVER_S: Final = 25
"""Of the core's feature, which is 3 for a swing at one rate. Over that long, sinus arrhythmia
hardly falls under it, and most AF does."""
REGULAR_BELOW: Final = 0.1
"""RMSSD as a share of the beat interval. A fast sinus rhythm varies far less."""
CLEAN_SHARE_FOR_ABNORMAL: Final = 0.7
"""Of the window. Between bouts of motion, what passes for a pulse can mimic any rhythm."""
PAUSE_RATIO: Final = 1.6
"""A pause is also this much longer than the mean interval, which those of a slow heart are not."""
MOST_LOST_IN_SINUS: Final = 0.2
"""For each beat found. With more, weak beats alternate with strong ones, or come early."""

# Premature beats

PREMATURE_BELOW: Final = 0.85
"""Of the usual interval and of the one before. A steady sinus rhythm varies far less."""
FEWEST_INTERVALS_FOR_PREMATURE: Final = 2
"""Together, the two of a bigeminy give its usual interval."""
SINUS_ARRHYTHMIA_FROM: Final = 0.05
"""A sinus rhythm whose intervals usually change by this share has early beats with each breath."""

# A pulse that stops. Heights are shares of the last beats' amplitude.

CLEAR_PULSE_BEATS: Final = 4
"""Trusted, and in a row."""
STOPPED_AFTER_S: Final = 5
"""From then on, a monitor's gain control or a helper's hands may disturb the signal."""
RESAMPLER_DELAY_S: Final = 0.14
DIASTOLIC_WAVE_S: Final = 0.6
"""After the peak. It is the last rise that belongs to the beat."""
UPSTROKE_S: Final = 0.2
LARGEST_STILL_RISE: Final = 0.15
"""Within that time. More is a pulse that has only shrunk, or motion."""
LARGEST_DRAINING_FALL: Final = 1.5
"""Within that time. A pulse cannot fall by much more than it rose."""
LEAST_DRAINING: Final = 0.2
"""Of the last beat's own height. A high-passed pulse sinks by over half, and a step not at all."""
FROZEN_BELOW: Final = 1e-4
"""The whole swing from when the next beat was due. A finger is still draining then."""

# Episodes

EVIDENCE_FOR_S: Final = {"af": 30, "tachyarrhythmia": 3, "svt": 3, "vt": 3}
"""Of a label, before it makes an episode. Guidelines count AF from 30 s, and a run at once."""
USUAL_EVIDENCE_S: Final = 10
"""For any other, and for a normal label to end one. Labels flicker for less as a rhythm changes."""
EVIDENCE_AGAINST_AF_S: Final = 20
"""AF passes for ectopy or a run now and then, and seldom turns into either."""
EPISODE_BRIDGE_S: Final = 60
"""An episode outlasts a knock, a cough or a cuff, but not this long with no label to support it."""
ANOTHER_PERSON_AFTER_S: Final = 10
"""With the sensor off, no pulse or no samples: time enough to put it on someone else."""

# SpO2

LIGHTS_AGREE_FROM: Final = 0.9
"""The correlation of red and infrared over a beat. With less, noise in one bends their ratio."""
LARGEST_PERFUSION: Final = 0.25
"""The pulse as a share of the light. Fingers give under 0.2, so with more the level is filtered."""
LARGEST_SWING: Final = 1.6
"""Of the infrared, over the beat's amplitude. More is a step or a wild sample, in both lights."""
LONGEST_SPO2_BEAT_S: Final = 2.0
"""Over longer, the levels drift by more than a straight line."""
SPO2_WINDOW_S: Final = 8
FEWEST_SPO2_BEATS: Final = 4
NEWEST_SPO2_BEAT_S: Final = 4
"""The ratio is the median of that many beats or more, and the last of them is this recent."""
WIDEST_RATIO_SPREAD: Final = 0.1
"""The median departure from that median, as a share of it. A desaturation is far slower."""
SPO2_MOTION_G: Final = 0.05
"""Venous blood moves with the limb, in both lights alike, which pulls any SpO2 towards 85%."""
LOWEST_SPO2_PERCENT: Final = 50
"""Curves are fitted from 70% up. Far below that they say nothing, and swapped lights land there."""
HIGHEST_SPO2_PERCENT: Final = 103
"""Up to here, the curve's own error explains it, and 100% is given."""

# Timing

DOUBTFUL_TIMING_S: Final = 30
"""After samples were lost in unknown places: as long as the window of rhythm and variability."""

# Blood pressure

MOST_CLIPPED: Final = 0.08
"""The share of the time at a rail. More has cut off the shape that pressure is read from."""
SLOWEST_PRESSURE_BPM: Final = 40
FASTEST_PRESSURE_BPM: Final = 150
"""The recordings that pressure is fitted on have almost nothing outside these."""
CUFF_LAPSES_S: Final = 1800
"""By then a cuff reading says little more than the population's median does."""
CUFF_FORGOTTEN_AFTER_S: Final = 60
"""With no second that is `ok`: a probe can change hands in motion, and never lose the pulse."""
ONE_SITTING_S: Final = 180
"""Cuff readings this close together are repeats, and are averaged."""
MOST_CUFFS: Final = 8
"""Two hours of readings at the usual 15 minutes."""
DRIFT_TIME_S: Final = 360
"""The time constant with which pressure drifts away from a cuff reading."""
NARROWEST_RANGE: Final = 0.3
"""Of the final range. Just after a reading, the cuff's own error remains."""
LARGEST_DEPARTURE_MMHG: Final = 15
"""From the median, with no cuff. Another sensor's filters reshape the pulse too."""
LARGEST_CHANGE_MMHG: Final = 40
"""From a cuff reading. More is likelier to be a probe that has moved."""
LEAST_PULSE_PRESSURE_MMHG: Final = 10
"""A cuff reading with less is a typing mistake or a failed measurement."""
