/* How long the input sits at the limits of its amplifier or converter. */
#ifndef PPG_RAILS_H
#define PPG_RAILS_H

/* The highest value of a second. The lowest is kept as the highest of the negated samples. */
typedef struct {
    double value, value_before; /* in this second and in the one before */
    int count;                  /* of this second's samples that equal it */
} ppg_rail;

typedef struct {
    ppg_rail top, bottom;
    int count;
    float share; /* a running mean, over the seconds that have ended */
} ppg_rails;

static inline void ppg_rail_push(ppg_rail *rail, double sample)
{
    if (rail->count == 0 || sample > rail->value) {
        rail->value = sample;
        rail->count = 0;
    }
    rail->count += sample == rail->value;
}

static inline void ppg_rails_push(ppg_rails *rails, double sample)
{
    ppg_rail_push(&rails->top, sample);
    ppg_rail_push(&rails->bottom, -sample);
    rails->count++;
}

void ppg_rails_close_second(ppg_rails *rails);

#endif
