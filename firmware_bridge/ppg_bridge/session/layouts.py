"""Which of a sensor's fields may be the pulse, and which are its red light, motion and clock."""

from collections.abc import Mapping, Sequence

import numpy as np

from ppg_bridge.decoders.fields import SENSOR_OFF, FieldDecoder, Layout
from ppg_bridge.errors import SensorError
from ppg_bridge.session.settings import Settings
from ppg_signals import accelerometer, names
from ppg_signals.arrays import Floats
from ppg_signals.ticks import measure_cadence

_MOST_TRIED = 12  # each field that is tried costs a stream
_RISES_SHARE = 0.9  # of its changes, which no pulse does


class _Fields:
    def __init__(self, decoder: FieldDecoder, data: bytes) -> None:
        columns = decoder.columns(data)
        self.names = [name for name in columns if name != SENSOR_OFF]
        titles = dict(zip(decoder.names, decoder.titles, strict=True))
        self.titles = [titles.get(name, name) for name in self.names]
        self.values = [np.array(columns[name]) for name in self.names]

    def place(self, column: str) -> int:
        if not (places := names.place_of(column, self.titles)):
            raise SensorError(f"its lines have no field '{column}', only: {', '.join(self.titles)}")
        return places[0]


def _mostly_rises(values: Floats) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return bool(np.sum(steps > 0) > max(_RISES_SHARE * int(np.count_nonzero(steps)), 3))


def _clocks(fields: _Fields) -> list[int]:
    """The times and counters, with the one that shows the smallest losses first."""
    tolerances = {}
    for place, (title, values) in enumerate(zip(fields.titles, fields.values, strict=True)):
        is_named = names.names_a_time(title) or names.names_a_counter(title)
        if len(fields.names) > 1 and (is_named or _mostly_rises(values)):
            if cadence := measure_cadence(values):
                tolerances[place] = cadence.tolerance
            elif names.names_a_time(title) or _mostly_rises(values):
                tolerances[place] = np.inf
    return sorted(tolerances, key=tolerances.__getitem__)


def _accelerometer(
    fields: _Fields, unnamed: Mapping[int, Floats], choice: str | None
) -> tuple[list[int], str | None, set[int]]:
    """Its places and unit, if they are known, and every place that may be one of its axes."""
    chosen, unit = accelerometer.split_choice(choice or "none")
    places = list(map(fields.place, chosen)) or names.named_axes(fields.titles)
    suspected = set(places)
    if not places:
        suspects = accelerometer.suspects(unnamed)
        suspected = {place for each in suspects for place in each.places}
        places = suspects[0].places if len(suspects) == 1 else []
    if not places or (choice and not chosen):
        return [], None, suspected
    unit = unit or names.acceleration_unit(fields.titles[places[0]])
    unit = unit or accelerometer.unit_by_gravity([fields.values[place] for place in places])
    if unit is None and chosen:
        raise SensorError(f"nothing tells the unit of {choice}: add ,g or ,mg or ,m/s2")
    return places if unit else [], unit, suspected


def _pulse_places(titles: Sequence[str], free: Sequence[int]) -> list[int]:
    places = names.named_ppg({place: titles[place] for place in free})
    return places or [place for place in free if not names.is_another_signal(titles[place])][:1]


def possible_layouts(decoder: FieldDecoder, data: bytes, settings: Settings) -> list[Layout]:
    """One for each field that may be the pulse. Raises SensorError if none may."""
    fields = _Fields(decoder, data)
    given = None if settings.column is None else fields.place(settings.column)
    red = None if settings.red is None else fields.place(settings.red)
    clocks = [place for place in _clocks(fields) if place != given]
    free = [place for place in range(len(fields.names)) if place not in (*clocks, given, red)]
    unnamed = {p: fields.values[p] for p in free if not names.words(fields.titles[p])}
    axes, unit, suspected = _accelerometer(fields, unnamed, settings.acceleration)

    if given is None:
        places = _pulse_places(fields.titles, [p for p in free if p not in suspected])
    else:
        places = [given]
    lights = names.named_lights(fields.titles) if settings.spo2_curve and red is None else None
    if lights and given in (None, lights[0]):
        places, red = [lights[0]], lights[1]
    if not places:
        raise SensorError(
            "any of its fields may be an accelerometer or a clock: say which is the PPG "
            f"with --column, of {', '.join(fields.titles)}"
        )
    others = Layout(
        "",
        None if red is None else fields.names[red],
        tuple(fields.names[place] for place in axes),
        accelerometer.UNITS_G[unit or "g"],
        fields.names[clocks[0]] if clocks else None,
    )
    return [others._replace(ppg=fields.names[place]) for place in places[:_MOST_TRIED]]
