/* The per-sample front end of ppg-sdk: PPG samples in; beats, features and network inputs out.
 *
 * The caller owns the memory. Nothing here allocates, does I/O or keeps global state, so separate
 * cores may run on separate threads. docs/c-core.md gives the call order and every array's layout.
 */
#ifndef PPG_H
#define PPG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PPG_VERSION "0.2.0" /* of the whole project; CMake and the Python package read it here */

enum {
    PPG_FRONT_END_VERSION = 1, /* rises when a network's inputs change meaning */
    PPG_CORE_BYTES = 15264,    /* at least ppg_size(), for static allocation */
    PPG_MOTION_BYTES = 2560,   /* the same for a ppg_motion */
    PPG_LIGHTS_BYTES = 2080,   /* and for a ppg_lights */
    PPG_MIN_RATE_HZ = 20,
    PPG_MAX_RATE_HZ = 1000,
    PPG_RATE_HZ = 50,       /* every input is resampled to this */
    PPG_FRAME_RATE_HZ = 25, /* of the network's input */
    PPG_ACQUIRE_S = 8,      /* the stretch that decides polarity and is then replayed */
    PPG_WINDOW_S = 30,
    PPG_RATE_WINDOW_S = 10,
    PPG_FRAME_CHANNELS = 8,
    PPG_CUES = 18,
    PPG_SHAPE_FEATURES = 14,
    PPG_MIN_BREATH_BPM = 4,
    PPG_BREATH_BINS = 57, /* one per breath a minute, 4 to 60 */
    PPG_BREATH_CHANNELS = 12,
    PPG_MIN_RATE_BPM = 18,
    PPG_RATE_BIN_BPM = 3,
    PPG_RATE_BINS = 80, /* of the rate tracker: 18 to 255 bpm */
    PPG_RATE_CHANNELS = 16,
    PPG_MAX_STEP_BEATS = 8,
    PPG_MAX_LOCK_BEATS = 40 /* a whole replay at 300 bpm */
};

typedef struct ppg_core ppg_core;
typedef struct ppg_motion ppg_motion; /* an accelerometer beside one core's sensor */
typedef struct ppg_lights ppg_lights; /* its red and infrared light, each with its level */
typedef enum { PPG_INVERTED = -1, PPG_AUTO = 0, PPG_UPRIGHT = 1 } ppg_polarity;

typedef struct {
    float frames[PPG_FRAME_RATE_HZ][PPG_FRAME_CHANNELS];
    double beat_times_s[PPG_MAX_STEP_BEATS]; /* systolic peaks, on the input's time axis */
    int beat_count;
    bool has_gap; /* a hole too long to bridge touches this second */
    float beat_intervals_s[PPG_MAX_STEP_BEATS]; /* from the upstroke before; 0 if there is none */
    float beat_amplitudes[PPG_MAX_STEP_BEATS];  /* foot to peak, in the input's units */
} ppg_second;

/* A statistic with too few beats behind it is 0. */
typedef struct {
    float pulse_rate_bpm, rate_cover_s;              /* last 10 s; a cover is the intervals' sum */
    float sdnn_ms, rmssd_ms, pnn50_percent, cover_s; /* last 30 s */
    float rate_jump;      /* largest abrupt change of rate in 30 s, as a ratio of 1 or more */
    float since_beat_s;   /* age of the newest beat */
    float correlation;    /* beat-to-beat SQI: the mean over the last 8 s */
    float last_correlation; /* the same for the newest two beats */
    float overtone_share; /* share of the energy that one sine does not explain, last 4 s */
    float levels;         /* pulse height in steps of the sensor's converter */
    float rise_s;         /* from the steepest rise to the peak, newest beat */
    float breath_depth;   /* strongest swing at any breathing rate, as a share of the pulse */
    float cues[PPG_CUES]; /* rhythm and quality features: the network's input of this name */
    float shape[PPG_SHAPE_FEATURES]; /* of the pulse, for following blood pressure */
    float breathing[PPG_BREATH_BINS][PPG_BREATH_CHANNELS];
    int rate_intervals;  /* how many of the newest confirmed beats end an interval of the rate */
    float longest_s;     /* the longest interval of the last 30 s */
    float clipped_share; /* of the last few seconds, in which the input sat at one of its rails */
    bool in_pause;       /* the newest beats were alike, and none has followed, for up to 12 s */
} ppg_summary;

/* What ppg_follow knows of the pulse. Zero it to start, or to forget the pulse. */
typedef struct {
    ppg_polarity known_polarity; /* you may set this; PPG_AUTO finds it out */
    ppg_polarity polarity;       /* of the pulse that it is locked on; PPG_AUTO while searching */
    bool analysed;               /* the newest second was filtered, so ppg_waveform has it */
    bool pulse_seen;             /* it looks like a pulse, even if its beats cannot be trusted */
    float quality;               /* of the newest beats, from 0 to 1; they are usable from 0.5 */
    int beat_count;              /* of new beats, when ppg_follow returns true */
    double beat_times_s[PPG_MAX_LOCK_BEATS];
    float beat_intervals_s[PPG_MAX_LOCK_BEATS]; /* 0 across anything doubtful */
    float beat_amplitudes[PPG_MAX_LOCK_BEATS];

    uint32_t usable; /* the rest is private */
    int doubted_s;
    bool kept_last_beat;
    double newest_beat_s;
} ppg_lock;

/* How the two lights pulsed over one stretch. It is all 0 if too little of that is known. */
typedef struct {
    float ratio;       /* of ratios: red's swing over its level, over the same for infrared */
    float correlation; /* of the two swings, from -1 to 1 */
    float swing;       /* of the infrared, from lowest to highest, in the input's units */
    float perfusion;   /* that swing as a share of the level */
} ppg_light_pulse;

size_t ppg_size(void);

/* NULL if the rate is out of range, or the memory is too small or not aligned for a double. */
ppg_core *ppg_init(void *memory, size_t bytes, double rate_hz);

/* Corrects the rate of the samples still to come. The filters stay those of the first rate, so this
 * is false, and does nothing, for one that is over PPG_MOST_RATE_CHANGE away from that. */
#define PPG_MOST_RATE_CHANGE 0.1
bool ppg_correct_rate(ppg_core *core, double rate_hz);

/* Takes samples up to the end of the current second and returns how many it took.
 * NaN, infinity and anything beyond 1e32 are missing samples, and so is a lone wild one. */
size_t ppg_push(ppg_core *core, const double *samples, size_t count);
size_t ppg_push_float(ppg_core *core, const float *samples, size_t count);
size_t ppg_push_int32(ppg_core *core, const int32_t *samples, size_t count);

/* Lets whole seconds pass at no cost. Call it only deep in a gap, with no pulse being followed. */
void ppg_leap(ppg_core *core, uint32_t seconds);

/* Whole seconds of input so far, and whether the newest had a hole too long to bridge. */
uint64_t ppg_seconds(const ppg_core *core);
bool ppg_had_gap(const ppg_core *core);

/* With no network, call this once each time that ppg_seconds goes up. It finds a pulse and follows
 * it, and returns true if `summary` and the lock's beats can be believed. */
bool ppg_follow(ppg_core *core, ppg_lock *lock, ppg_summary *summary);

/* The rule by which ppg_follow believes a summary: the newest beats are steep, alike and no sine.
 * It refuses noise and hum, and some of an irregular pulse too. */
bool ppg_plainly_a_pulse(const ppg_summary *summary);

/* The next three calls are the steps of ppg_follow, for a caller that decides with a network. */

/* Forgets all beats and filter state, and rewinds to the start of the last PPG_ACQUIRE_S seconds.
 * Returns the polarity now in use, or PPG_AUTO if that stretch is not there yet or is flat. */
ppg_polarity ppg_acquire(ppg_core *core, ppg_polarity polarity);

/* Analyses the next second. False if none is waiting, or if ppg_acquire is needed first: at the
 * start, and after falling more than PPG_ACQUIRE_S seconds behind ppg_push. */
bool ppg_step(ppg_core *core, ppg_second *second);

/* Describes the analysed seconds whose bit is set in `usable`; bit 0 is the newest. */
void ppg_summarize(const ppg_core *core, uint32_t usable, ppg_summary *summary);

/* The same but cheaper, with 0 for all that describes breathing. */
void ppg_summarize_beats(const ppg_core *core, uint32_t usable, ppg_summary *summary);

/* Copies up to `capacity` of the newest pulse-band samples, oldest first, and returns how many. */
size_t ppg_waveform(const ppg_core *core, float *samples, size_t capacity);

/* The same for the input at PPG_RATE_HZ, unfiltered, in its own units, less its newest value. A gap
 * is flat. It needs no ppg_acquire. */
size_t ppg_input(const ppg_core *core, float *samples, size_t capacity);

/* The rest gives the rate tracker its input. It needs no ppg_acquire. */

/* NULL if the memory is too small or not aligned for a double. */
ppg_motion *ppg_motion_init(void *memory, size_t bytes);

/* Takes x, y and z in g for each of the `count` samples that the core took last. A row with a NaN
 * is missing, and so is that of a sample for which this is not called. */
void ppg_motion_push(ppg_motion *motion, const ppg_core *core, const double *xyz, size_t count);

/* The RMS acceleration of the last 2 s, less its mean. It is negative if the accelerometer is of no
 * use: slower than 10 Hz, stuck, missing for 1 s of the last 8, or plainly not in g. */
float ppg_motion_g(const ppg_motion *motion, const ppg_core *core);

/* Writes PPG_RATE_BINS rows of PPG_RATE_CHANNELS about the last PPG_ACQUIRE_S seconds, and returns
 * the share of that signal which the acceleration explains. `motion` may be NULL. `known_bpm` is a
 * rate for the tracker to start from, or 0. */
float ppg_rate_spectra(const ppg_core *core, const ppg_motion *motion, float known_bpm, float *rows);

/* The rest is for SpO2. NULL if the memory is too small or not aligned for a double. */
ppg_lights *ppg_lights_init(void *memory, size_t bytes);

/* Takes both lights for each of the `count` samples that the core took last. NaN is missing. */
void ppg_lights_push(ppg_lights *lights, const ppg_core *core, const double *infrared,
                     const double *red, size_t count);

/* Compares them between two times within the last 12 s: usually one beat's peak and the next. */
ppg_light_pulse ppg_lights_compare(const ppg_lights *lights, double from_s, double to_s);

#ifdef __cplusplus
}
#endif
#endif
