import json
import math
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from links import polar_frame
from ppg_bridge.decoders import PROTOCOLS, WIRED, contec_v7, framed, polar_frames
from ppg_bridge.decoders.envelope import Kind, wrapped
from ppg_bridge.decoders.fields import Layout
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.decoders.text import TextLines

SENT = [Sample(1 + 7 * i % 97, False, 97, 130) for i in range(100)]


def frames(protocol, samples=SENT):
    return [PROTOCOLS[protocol].encode(sample, i, 100) for i, sample in enumerate(samples)]


def decode(protocol, data):
    """Whole, having checked that byte by byte gives the same."""
    whole, decoder = PROTOCOLS[protocol].decoder().feed(data), PROTOCOLS[protocol].decoder()
    assert repr([s for i in range(len(data)) for s in decoder.feed(data[i : i + 1])]) == repr(whole)
    return whole


@pytest.mark.parametrize(
    ("protocol", "frame", "expected"),
    [
        ("contec-legacy", "8532064862", Sample(50, False, 98, 72)),
        ("contec-legacy", "e6644c0261", Sample(100, False, 97, 130)),
        ("contec-legacy", "9000000000", Sample(0, True)),
        ("contec-v7", "01a8c6e48c82e1fa80", Sample(100, False, 97, 130)),
        ("contec-v7", "0c80 01e980c090ffffffff", Sample(64, True)),
        ("berrymed", "c75a4d0c60", Sample(90, False, 96, 140)),
        ("berrymed", "8637487f7f", Sample(55)),
        ("berrymed", "a637084b62", Sample(55, True)),
        ("nonin-2", "0183800004 01828c4857 0182906275", Sample(144, False, 98, 72)),
        ("nonin-2", "01896403f1 0188647f6c", Sample(100, True)),
        ("nonin-7", "8380100114 8281f402f9 8281f46158", Sample(33268, False, 97, 130)),
    ],
)
def test_frames_built_from_the_published_layouts(protocol, frame, expected):
    assert decode(protocol, bytes.fromhex(frame))[-1] == expected


def test_real_contec_bytes(data):
    samples = decode("contec-v7", (data / "captures" / "contec_v7.bin").read_bytes())
    assert len(samples) == 102
    assert samples[-1] == Sample(samples[-1].value, False, 99, 60)


@pytest.mark.parametrize(
    ("lines", "column", "expected"),
    [
        ("547", None, Sample(547)),
        ("-0.25", None, Sample(-0.25)),
        ("72,833,547", "3", Sample(547)),
        ("red:91234\tir:104321", "IR", Sample(104321)),
        (">ppg:547", None, Sample(547)),
        (" R[91234] IR[104321] G[0] Hz[99.80]", "ir", Sample(104321)),
        ("IR=104321, BPM=71.43, Avg BPM=70", None, Sample(104321, pulse_rate_bpm=70)),
        ("IR=812, BPM=71.43, Avg BPM=70 No finger?", None, Sample(812, True)),
        ("red=9, ir=8, HR=75, HRvalid=1, SPO2=98, SPO2Valid=1", "ir", Sample(8, False, 98, 75)),
        ("red=9, ir=8, HR=-999, HRvalid=0, SPO2=98, SPO2Valid=0", "ir", Sample(8)),
        ("Signal 547", None, Sample(547)),
        ("S547\r\nS547\r\nS547\r\nB72\r\nQ833", None, Sample(547)),
        ("a547\r\nb498", None, Sample(547)),
    ],
)
def test_lines_as_sketches_print_them_after_a_banner(lines, column, expected):
    banner = (
        b"\xff\xfe 3\r\nmode:DIO, clock div:2\r\nload:0x3fff0030,len:1184\r\nMAX30105 ready\r\n"
    )
    samples = TextLines(column and Layout(column.lower())).feed(
        banner + f"{lines}\r\n".encode() * 20
    )
    assert len(samples) >= 15
    assert set(samples) == {expected}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_what_is_encoded_is_decoded(protocol):
    samples = decode(protocol, b"".join(frames(protocol, [*SENT, Sample(5, True)])))
    assert [each.value for each in samples[-91:-1]] == [each.value for each in SENT[-90:]]
    assert samples[-1].sensor_off or protocol == "polar"  # whose flag is not to be relied on


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(data=st.binary(max_size=300))
def test_frames_are_found_again_after_any_bytes(protocol, data):
    sent = frames(protocol)
    samples = decode(protocol, b"".join([*sent[:30], data, *sent[30:]]))
    assert [each.value for each in samples[-40:]] == [each.value for each in SENT[-40:]]


@pytest.mark.parametrize("protocol", [name for name in WIRED if name != "text"])
@given(frame=st.integers(30, 60), byte=st.integers(0, 4))
def test_a_dropped_byte_costs_one_sample_and_keeps_the_count(protocol, frame, byte):
    sent = frames(protocol)
    sent[frame] = sent[frame][:byte] + sent[frame][byte + 1 :]
    samples = decode(protocol, b"".join(sent))
    assert len(samples) == len(SENT)
    assert [i for i, each in enumerate(samples) if math.isnan(each.value)] == [frame]


@pytest.mark.parametrize("protocol", ["framed", "nonin-2", "nonin-7"])
def test_frames_that_vanish_whole_are_counted(protocol):
    sent = frames(protocol)
    samples = decode(protocol, b"".join(sent[:30] + sent[37:]))
    assert (len(samples), samples.count(MISSING)) == (len(SENT), 7)


def test_a_sequence_number_may_wrap():
    data = framed.encode([Sample(1), Sample(2)], 2**32 - 1, 100)
    data += framed.encode([Sample(4)], 2, 100)
    assert decode("framed", data) == [Sample(1), Sample(2), MISSING, Sample(4)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("junk", [b"7", b"\xff", b"\xa5\x5a\x01"])
def test_what_is_buffered_is_capped(protocol, junk):
    decoder = PROTOCOLS[protocol].decoder()
    tracemalloc.start()
    for _ in range(50):
        decoder.feed(junk * 1000)
    held_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held_bytes < 10_000


def test_no_command_erases_a_contecs_memory():
    assert not any(
        {0xAE, 0xF5} & set(c) for c in (contec_v7.START, contec_v7.KEEP_ALIVE, contec_v7.STOP)
    )


def read(lines, layout):
    """Whole, having checked that byte by byte gives the same."""
    data, decoder = "".join(f"{line}\n" for line in lines).encode(), TextLines(layout)
    whole = TextLines(layout).feed(data)
    assert repr([s for i in range(len(data)) for s in decoder.feed(data[i : i + 1])]) == repr(whole)
    return whole


@pytest.mark.parametrize(
    ("lines", "axes"),
    [
        (["t:5 ir:8 red:9 ax:0.5 ay:0 az:-1"], ("ax", "ay", "az")),
        (["ax=0.5, ay=0, az=-1", "t=5, ir=8, red=9"], ("ax", "ay", "az")),
        (['{"t": 5, "IR": 8, "red": 9, "acc": [0.5, 0, -1]}'], ("acc x", "acc y", "acc z")),
        (['{"t":5,"ir":8,"red":9,"a":{"x":0.5,"y":0,"z":-1}}'], ("a x", "a y", "a z")),
        (['{"t":5,"ir":[8],"red":[9],"acc":[[0.5,0,-1]]}'], ("acc x", "acc y", "acc z")),
        (['{"t":4,"ax":0.5,"ay":0,"az":-1}', '{"t":5,"ir":8,"red":9}'], ("ax", "ay", "az")),
    ],
)
def test_several_channels_in_a_line_or_in_lines_of_their_own(lines, axes):
    samples = read(lines * 20, Layout("ir", "red", axes, tick="t"))
    assert len(samples) >= 15
    assert set(samples) == {Sample(8, red=9, acceleration_g=(0.5, 0, -1), tick=5)}


def test_a_json_batch_is_many_samples_and_a_status_line_is_none():
    lines = ['{"battery": 90}', '{"ppg": [1, 2, null, 4], "acc": [[0,0,1], [0,1,0]], "spo2": 97}']
    samples = read(lines * 3, Layout("ppg", axes=("acc x", "acc y", "acc z")))
    first = Sample(1, spo2_percent=97, acceleration_g=(0, 0, 1))
    assert samples == [first, Sample(2, False, 97), MISSING, Sample(4, False, 97)] * 3


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.just(10**400) | st.text(max_size=2),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["ppg", "acc", "ax", "t", ""]), inner)
    ),
)


@given(st.lists(JSON, max_size=12))
def test_any_json_is_survived(values):
    samples = read([*map(json.dumps, values), *['{"ppg": [1, 2]}'] * 17], Layout("ppg"))
    assert [each.value for each in samples[-2:]] == [1, 2]


@pytest.mark.parametrize("protocol", ["polar", "samples"])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(list(Kind)),
            st.sampled_from([b"", b"\1", b"\2", b"\xf0\2\2\0\0\5\1"]),
            st.binary(max_size=8),
            st.sampled_from([b"\0", b"\1", b"\x80", b"\x81"]),
            st.binary(max_size=64),
        )
    )
)
def test_any_packets_are_survived(protocol, packets):
    data = b"".join(wrapped(kind, b"".join(parts)) for kind, *parts in packets)
    samples = decode(protocol, data + b"".join(frames(protocol)))
    assert [each.value for each in samples[-40:]] == [each.value for each in SENT[-40:]]


@given(st.lists(st.lists(st.integers(-100_000, 100_000), min_size=4, max_size=4), min_size=1))
def test_polars_compression_is_undone(rows):
    assert polar_frames.parse(polar_frame(1, 0x80, 7, rows)).rows.tolist() == rows


def test_a_polar_frame_worked_out_by_hand():
    """Differences of 4 bits, lowest first: +1, -1 and +7, then -8, 0 and +2."""
    frame = polar_frames.parse(
        bytes.fromhex("02 0100000000000000 81 e803 feff 0000 04 02 f1 87 20")
    )
    assert frame.rows.tolist() == [[1000, -2, 0], [1001, -3, 7], [993, -3, 9]]
    assert (frame.time_ns, frame.in_g(1)[0, 0]) == (1, 1)
