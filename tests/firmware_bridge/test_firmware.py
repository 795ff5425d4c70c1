import ctypes
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_bridge.decoders import framed
from ppg_bridge.decoders.sample import Sample

ARDUINO = Path("/usr/share/arduino/hardware")


@pytest.fixture(scope="module")
def sketch(root):
    return root / "firmware_bridge" / "firmware" / "ppg_sensor"


@pytest.fixture(scope="module")
def encoder(sketch, tmp_path_factory):
    library = tmp_path_factory.mktemp("frame") / "frame.so"
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    subprocess.run(
        ["cc", *flags, "-shared", "-fPIC", sketch / "ppg_frame.c", "-o", library], check=True
    )
    return ctypes.CDLL(library)


@given(
    st.lists(st.integers(-(2**31), 2**31 - 1), max_size=33),
    st.integers(0, 2**32 - 1),
    st.integers(20_000, 1_000_000),
    st.booleans(),
)
def test_the_c_encoder_writes_what_the_decoder_reads(encoder, values, sequence, rate_mhz, off):
    frame, samples = ctypes.create_string_buffer(200), (ctypes.c_int32 * len(values))(*values)
    size = encoder.ppg_frame_encode(
        frame, samples, len(values), ctypes.c_uint32(sequence), rate_mhz, off
    )
    if not 1 <= len(values) <= 32:
        assert size == 0
        return
    decoder = framed.Framed()
    assert decoder.feed(frame.raw[:size]) == [Sample(value, off) for value in values]
    assert decoder.rate_hz == rate_mhz / 1000
    assert frame.raw[:size] == framed.encode(
        [Sample(v, off) for v in values], sequence, rate_mhz / 1000
    )


@given(
    st.lists(st.tuples(*[st.integers(-32_767, 32_767)] * 5), min_size=1, max_size=32),
    st.booleans(),
    st.booleans(),
)
def test_so_it_does_with_red_and_acceleration(encoder, rows, has_red, has_xyz):
    frame, (values, reds, *_) = ctypes.create_string_buffer(500), zip(*rows, strict=True)
    lights = [(ctypes.c_int32 * len(rows))(*each) for each in (values, reds)]
    xyz = (ctypes.c_int16 * (3 * len(rows)))(*(mg for row in rows for mg in row[2:]))
    size = encoder.ppg_frame_encode_channels(
        frame,
        lights[0],
        lights[1] if has_red else None,
        xyz if has_xyz else None,
        len(rows),
        0,
        1,
        0,
    )
    expected = [Sample(value) for value in values]
    if has_red:
        expected = [Sample(value, red=red) for value, red in zip(values, reds, strict=True)]
    for place, row in enumerate(rows * has_xyz):
        expected[place].acceleration_g = tuple(v / 1000 for v in row[2:])
    assert framed.Framed().feed(frame.raw[:size]) == expected
    assert frame.raw[:size] == framed.encode(expected, 0, 0.001)


@pytest.mark.skipif(
    not (shutil.which("arduino-builder") and ARDUINO.is_dir()),
    reason="needs a cross compiler: apt install arduino-builder arduino-core-avr",
)
def test_the_sketch_compiles_for_an_uno(sketch, tmp_path):
    arguments = [
        "-hardware",
        ARDUINO,
        "-hardware",
        "/usr/share/arduino-builder",
        "-tools",
        "/usr/bin",
    ]
    arguments += ["-fqbn", "arduino:avr:uno", "-build-path", tmp_path, "-warnings", "all"]
    # Debian's core uses this constant, and its compiler defines it only for C.
    arguments += ["-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"]
    done = subprocess.run(
        ["arduino-builder", *arguments, sketch / "ppg_sensor.ino"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert str(sketch) not in done.stderr  # no warning is about our files
    assert (tmp_path / "ppg_sensor.ino.hex").stat().st_size > 0
