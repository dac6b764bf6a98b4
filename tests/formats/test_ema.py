import h5py
import numpy as np
import pytest
from scipy.io import savemat

from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.tracks import load_track, read_track
from emaflow.formats import delimited
from emaflow.formats.columns import column_names
from emaflow.formats.tracks import write_track

TIMES = np.arange(4) / 200
VALUES = np.array([[10.5, -2.25, 60, 1], [11, -3, 61, 2], [12, -4, 62, 3], [13, -5, 63, 4.5]])
CHANNELS = ("T1_x", "T1_y", "UL_x", "UL_y")
CSV = "time_s,T1_x,T1_y,UL_x,UL_y\n" + "".join(
    ",".join(map(str, [time, *row])) + "\n" for time, row in zip(TIMES, VALUES, strict=True)
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.ema", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_track(path, corpus_settings(settings), every_axis=True).track

    return read


def assert_usual(track):
    assert track.channels == CHANNELS
    np.testing.assert_allclose(track.times, TIMES, atol=1e-9)
    np.testing.assert_allclose(track.positions, VALUES)


def est(kind, *keys, frames=4):
    names = [f"Channel_{index} {name} " for index, name in enumerate(CHANNELS)]
    head = ["EST_File Track", *names, "", f"DataType {kind}", f"NumFrames {frames}", "NumChannels 4", *keys]
    return "\n".join([*head, "EST_Header_End\n"]).encode()


SAVED_FORMS = {
    "plain": CSV,
    "excel": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CSV.replace("\n", "\r"),
    "unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "spaces": CSV.replace(",", "  "),
    "savetxt": "# " + CSV.replace(",", " "),
    "title and blank rows": "Speaker 1, day 2\n\n" + CSV + ",,,,\n\n",
    "trailing commas": CSV.replace("\n", ",\n"),
    "index": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CSV.splitlines())),
    "row names": "".join(f"{n},{line}\n" if n else f"{line}\n" for n, line in enumerate(CSV.splitlines())),
    "other time name": CSV.replace("time_s", "Zeit"),
    "units in names": CSV.replace("_x", "_X (mm)").replace("_y", "_Y (mm)").replace("time_s", "Time (s)"),
    "other columns": CSV.replace("\n", ",a\n").replace(",a", ",T1_y-vel", 1),
    "minus signs": CSV.replace("-", "−"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    assert_usual(read(SAVED_FORMS[form]))


def test_a_table_may_state_milliseconds_and_centimetres(read):
    track = read("time_ms,a_x [cm],a_y [cm]\n0,1,2\n5,3,4\n")
    assert track.times.tolist() == [0, 0.005]
    assert track.positions.tolist() == [[10, 20], [30, 40]]


@pytest.mark.parametrize("mark", ["", "NaN", "NA", "#N/A", "inf", "-9999"])
def test_marks_of_missing_values_become_nan_before_scaling(read, mark):
    track = read(CSV.replace("61.0", mark), unit="cm", missing_value=-9999)
    assert np.argwhere(np.isnan(track.positions)).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (CSV[:-12], "line 5 has 3 cells"),
        (CSV.replace("61.0", "6l"), "line 3 has '6l'"),
        (CSV.replace("0.005", "#DIV/0!"), "line 3 has '#DIV/0!'"),
        (CSV.replace(",", "\t").replace("61.0", "1,061"), "one kind of decimal mark"),
        (CSV.replace("0.01,", "0.005,"), "frame 3"),
        (CSV.replace("UL_x", "T1_x"), "two columns"),
        ("frame,a_x,a_y\n0,1,2\n1,2,3\n", "rate_hz"),
        ("time,a_x,a_y\n0,1,2\n5,2,3\n", "not in seconds"),
        ("1,2\n3,4\n", "corpus.columns"),
        (bytes(range(256)), "neither text"),
        (est("binary", frames=5) + np.c_[TIMES, VALUES].astype("f4").tobytes(), "promises 5"),
        (b"MATLAB 5.0 MAT-file", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=rf"a\.ema: .*{message}"):
        read(content)


@pytest.mark.parametrize(("order", "dtype"), [("01", "<f4"), ("10", ">f4")])
def test_binary_est_in_either_byte_order_with_a_stray_byte(read, order, dtype):
    assert_usual(
        read(est("binary", f"ByteOrder {order}") + np.c_[TIMES, VALUES].astype(dtype).tobytes() + b"\n")
    )


def test_est_has_flags_whenever_the_key_is_present(read):
    rows = np.c_[TIMES, [1, 0, 1, 1], VALUES]
    track = read(
        est("ascii", "BreaksPresent false") + "\n".join(" ".join(map(str, r)) for r in rows).encode()
    )
    assert np.isnan(track.positions).all(axis=1).tolist() == [False, True, False, False]
    assert track.positions[3].tolist() == VALUES[3].tolist()


@pytest.mark.parametrize(("sensors", "rate"), [(12, 200), (16, 1250)])
def test_carstens_drops_unused_sensors_and_takes_a_plane(read, sensors, rate):
    frames = np.zeros((3, sensors, 7), "<f4")
    frames[:, 6] = np.arange(1, 22).reshape(3, 7)
    head = b"AG50xDATA_V003\n00000128\nNumberOfChannels=16\nSamplingFrequencyHz=1250\n".ljust(128, b"\0")
    content = head * (sensors == 16) + frames.tobytes()
    assert read(content, "a.pos").channels == ("Ch7_x", "Ch7_y", "Ch7_z")
    track = read(content, "a.pos", plane=["x", "z"], sensors={"TT": 7})
    assert track.channels == ("TT_x", "TT_y")
    assert track.positions.tolist() == [[1, 3], [8, 10], [15, 17]]
    assert track.times[1] == 1 / rate
    with pytest.raises(InputError, match="cut short"):
        read(content[:-8], "a.pos")


def test_ndi_trusts_the_state_over_the_values(read):
    block = "\tFrame\tState\tQ0\tQx\tQy\tQz\tTx\tTy\tTz"
    row = "{}\tA\t1\t{}\t0\t0\t0\t0\t1\t2\t3\t \tB\t1\tOK\t0\t0\t0\t0\t{}\t5\t6\r\n"
    text = f"Wav Time\tA{block}\t \tB{block}\r\n" + row.format(0.005, "OK", "-3.697314E28")
    track = read(text + row.format(0.01, "Tool Missing", 4), "a.tsv")
    assert track.channels == ("A_x", "A_y", "A_z", "B_x", "B_y", "B_z")
    np.testing.assert_equal(track.positions, [[1, 2, 3, np.nan, 5, 6], [np.nan] * 3 + [4, 5, 6]])


def test_ndi_with_numbered_sensors_keeps_its_uneven_times(read):
    head = "AudioTime[s]\tMeasId\tWavId\tSensor 9 Id\tSensor 9 Status\tX[mm]\tY[mm]\tZ[mm]\tQ0\n"
    track = read(
        head + "0.02\t1\t1\t9\t55\t1\t2\t3\t0\n0.03\t1\t1\t9\t55\t\t\t\t\n0.05\t1\t1\t9\t0\t4\t5\t6\t0\n"
    )
    assert track.times.tolist() == [0.02, 0.03, 0.05]
    assert track.channels[0] == "Ch9_x"
    np.testing.assert_equal(track.positions[:, 0], [1, np.nan, 4])


def test_microbeam_is_in_micrometres(read):
    rows = [[0, *[1000000] * 16], [6866, *range(-6434, -6418)], [13732, *range(16)]]
    track = read("".join("\t".join(map(str, row)) + "\r\n" for row in rows), "a.txy")
    assert np.isnan(track.positions[0]).all()
    assert (track.times[1], track.channels[4], track.positions[1, 4]) == (
        0.006866,
        "T1_x",
        pytest.approx(-6.43),
    )


@pytest.mark.parametrize("suffix", [".npy", ".mat"])
def test_a_bare_matrix_needs_names_unit_and_rate(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    np.save(path, VALUES / 10) if suffix == ".npy" else savemat(path, {"a": VALUES / 10})
    settings = {"columns": CHANNELS, "unit": "cm", "rate_hz": 200}
    assert_usual(load_track(path, corpus_settings(settings)))
    for key in settings:
        with pytest.raises(InputError, match=f"corpus.{key}"):
            load_track(path, corpus_settings(settings | {key: None}))


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match="not a plain NumPy array"):
        load_track(tmp_path / "a.npy", CorpusSettings())


@pytest.mark.parametrize("suffix", [".csv", ".est"])
def test_written_tracks_read_back_in_mm_under_any_settings(tmp_path, suffix):
    positions = VALUES.copy()
    positions[1, 2] = positions[2] = np.nan
    write_track(path := tmp_path / f"a{suffix}", Track(TIMES, CHANNELS, positions))
    for settings in ({}, {"unit": "cm", "plane": ["y", "z"], "sensors": {"T1": 7, "UL": 8}}):
        track = load_track(path, corpus_settings(settings))
        assert track.channels == CHANNELS
        np.testing.assert_equal(track.positions, positions)
        np.testing.assert_equal(track.times, TIMES)


def test_three_axes_are_never_flattened_by_a_guess(tmp_path):
    (path := tmp_path / "a.csv").write_text("t,a_x,a_y,a_z\n0,1,2,3\n0.01,9,2,9\n")
    with pytest.raises(InputError, match=r"corpus\.plane"):
        load_track(path, CorpusSettings())


def test_damage_anywhere_gives_a_track_or_a_clear_error(read):
    rng = np.random.default_rng(0)
    for content in (CSV.encode(), est("binary") + np.c_[TIMES, VALUES].astype("f4").tobytes()):
        for _ in range(150):
            damaged = bytearray(content[: rng.integers(len(content) // 2, 2 * len(content))])
            damaged[rng.integers(len(damaged))] = rng.choice(list(b'\n,;"#-x0 \xff'))
            try:
                assert (np.diff(read(bytes(damaged)).times) > 0).all()
            except InputError as error:
                assert "a.ema" in str(error)


NDI = (
    "{}\tMeasId\tSensor 3 Id\tSensor 3 Status\tX[mm]\tY[mm]\tZ[mm]\n"
    "{}\t1\t2\t55\t1\t2\t3\n{}\t2\t2\t55\t4\t5\t6\n"
)


@pytest.mark.parametrize(
    "content",
    [
        NDI.format("Zeit", 0.01, 0.02),
        NDI.format("#AudioTime[s]", 0.01, 0.02),
        NDI.format("% Clock [ms]", 10, 20),
        NDI.format("#\tt", 0.01, 0.02),
        NDI.format("", 0.01, 0.02),
        "Session 2\n" * 2 + NDI.format("t", 0.01, 0.02).replace("\t", ",").replace("[mm]", " (mm)"),
    ],
)
def test_ndi_is_known_by_its_sensors(read, content):
    track = read(content)
    assert (track.channels[0], track.times.tolist()) == ("Ch3_x", [0.01, 0.02])
    assert track.positions.tolist() == [[1, 2, 3], [4, 5, 6]]


def ssff(columns, values, machine="IBM-PC", rate=200):
    head = ["SSFF -- (c) SHLRC", f"Machine {machine}", f"Record_Freq {rate}", "Start_Time 0.0"]
    head += [*(f"Column {column}" for column in columns), "Original_Freq DOUBLE 16000.0", "-" * 17, ""]
    return "\n".join(head).encode() + values.tobytes()


def test_ssff_in_either_byte_order_and_by_sensor_or_axis(read):
    assert_usual(read(ssff(["T1 DOUBLE 2", "UL_pos DOUBLE 2"], VALUES.astype(">f8"), "SPARC")))
    names = [f"{name.replace('_', '')}_{version} FLOAT 1" for version in ("filt", "raw") for name in CHANNELS]
    content = ssff(names, np.c_[VALUES + 1, VALUES].astype("<f4"))
    assert_usual(read(content))
    with pytest.raises(InputError, match="cut short"):
        read(content[:-3])


def test_emurs_file_for_each_sensor_makes_one_recording(tmp_path):
    files = {"fms": ("fm SHORT 4", VALUES.astype("<i2")), "T1": ("T1 DOUBLE 2", VALUES[:, :2])}
    files |= {"PAL": ("PAL DOUBLE 2", VALUES[:3, :2]), "UL": ("UL DOUBLE 2", VALUES[:, 2:])}
    for suffix, (column, values) in files.items():
        (tmp_path / f"a.{suffix}").write_bytes(ssff([column], values))
    first, *others = (tmp_path / f"a.{suffix}" for suffix in files)
    assert_usual(read_track(first, CorpusSettings(), beside=others).track)
    others[-1].write_bytes(ssff(["UL DOUBLE 2"], VALUES[:, 2:], rate=100))
    with pytest.raises(InputError, match="other frames"):
        read_track(first, CorpusSettings(), beside=others)


def test_matlab_v73_holds_a_matrix_or_an_mview_array(tmp_path):
    def put(group, name, value):
        is_text = isinstance(value, str)
        data = np.array([list(map(ord, value))], "u2") if is_text else np.atleast_2d(value)
        group[name] = data.T
        group[name].attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
        return group[name].ref

    fields = {"NAME": ["T1", "UL"], "SRATE": [200.0, 200.0], "SIGNAL": [VALUES[:, :2], VALUES[:, 2:]]}
    for is_array in (False, True):
        with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
            put(file, "data", VALUES)
            put(file, "rate", 200.0)
            if is_array:
                file.create_group("a").attrs["MATLAB_class"] = np.bytes_("struct")
                for field, values in fields.items():
                    references = [[put(file, f"#refs#/{field}{n}", value)] for n, value in enumerate(values)]
                    file["a"].create_dataset(field, data=references, dtype=h5py.ref_dtype)
        path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(512) + path.read_bytes()[512:])
        settings = {} if is_array else {"columns": CHANNELS, "unit": "mm", "rate_hz": 200}
        assert_usual(load_track(path, corpus_settings(settings)))


def test_columns_have_a_short_form(read):
    rows = np.c_[TIMES, VALUES[:, :2], TIMES * 0, VALUES[:, 2:], TIMES * 0]
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    block = {"sensors": ["T1", "UL"], "values": ["x", "y", "rms"]}
    assert_usual(read(text, columns=["time", block], unit="mm"))
    assert column_names({"sensors": 2, "values": ["x", "y"]}) == ("Ch1_x", "Ch1_y", "Ch2_x", "Ch2_y")


def test_a_given_rate_corrects_a_wrong_clock_and_spares_a_near_one(read):
    np.testing.assert_allclose(read(CSV, rate_hz=250).times, np.arange(4) / 250)
    assert_usual(read(CSV, rate_hz=200.5))


def test_a_long_table_reads_the_same_in_batches(read, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_ROWS", 3)
    assert_usual(read(CSV))
    bare = CSV.partition("\n")[2].replace("4.5", "")
    assert np.argwhere(np.isnan(read(bare, columns=["time", *CHANNELS], unit="mm").positions)).tolist() == [
        [3, 3]
    ]
    head, *rows = NDI.format("t", "0.0{0}0", "0.0{0}5").splitlines(keepends=True)
    track = read("".join(head + "".join(rows).format(f"{second}") for second in range(2)))
    assert track.times.tolist() == [0, 0.005, 0.01, 0.015]
