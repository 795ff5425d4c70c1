/* The beats of the last 30 s that the caller trusts, and what is computed from them. */
#ifndef PPG_WINDOW_H
#define PPG_WINDOW_H

#include "beats.h"
#include "ppg.h"

/* Oldest first. Only beats that end a whole, usable interval are listed. */
typedef struct {
    int count;
    const ppg_beat *beats[PPG_KEPT_BEATS];
    float age_s[PPG_KEPT_BEATS];
    float interval_s[PPG_KEPT_BEATS];
    float amplitude[PPG_KEPT_BEATS];
    bool follows[PPG_KEPT_BEATS]; /* its interval comes straight after the previous entry's */
    float pending_s; /* an interval after the last entry's, or 0; it keeps the rate fresh */
    float waited_s;  /* since the last entry, if that is the newest beat and a pause may follow */
} ppg_window;

/* The places in ppg_summary.cues. Each is scaled to lie within about 4 of zero. */
enum {
    FEATURE_INTERVAL,        /* the median beat interval */
    FEATURE_RECENT_INTERVAL, /* the mean over the last 10 s */
    FEATURE_TYPICAL_CHANGE,  /* the median change from one interval to the next */
    FEATURE_RMS_CHANGE,      /* RMSSD */
    FEATURE_SPREAD,          /* SDNN */
    FEATURE_SHORTEST,        /* interval, against the median */
    FEATURE_LONGEST,
    FEATURE_IRREGULAR_SHARE,   /* of changes that are over 8% of the interval */
    FEATURE_AUTOCORRELATION_1, /* of the intervals, one beat apart */
    FEATURE_AUTOCORRELATION_2,
    FEATURE_JUMP,                           /* ppg_summary.rate_jump */
    FEATURE_INTERVAL_AMPLITUDE_CORRELATION, /* a heart that fills for longer ejects more */
    FEATURE_AMPLITUDE_SPREAD,
    FEATURE_CORRELATION, /* of each beat's shape with the one before */
    FEATURE_RISE,        /* the time from the upstroke to the peak */
    FEATURE_WIDTH,
    FEATURE_COVERAGE,        /* how much of the window the intervals cover */
    FEATURE_SINUS_ARRHYTHMIA /* how much of the intervals' swing lies at one breathing rate */
};

void ppg_window_select(ppg_window *window, const ppg_beats *beats, uint32_t usable);

/* Each fills in its own part of a zeroed summary. */
void ppg_describe_intervals(const ppg_window *window, ppg_summary *summary);
void ppg_describe_quality(const ppg_window *window, ppg_summary *summary);
/* This needs no window, so a caller can use it to decide whether to trust the newest beats. */
void ppg_describe_newest_beats(const ppg_beats *beats, float converter_step, ppg_summary *summary);
void ppg_describe_breathing(const ppg_window *window, ppg_summary *summary);
/* After the intervals and the quality. `scale` is what the input was multiplied by. */
void ppg_describe_shape(const ppg_window *window, const ppg_beats *beats, float scale,
                        ppg_summary *summary);

#endif
