-- docs/archive.md describes these. Times within a recording are seconds from its start.
CREATE TABLE patients (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    patient_id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    notes TEXT NOT NULL,
    variables TEXT NOT NULL
);
CREATE TABLE recordings (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    name TEXT NOT NULL,
    added_utc TEXT NOT NULL,
    origin TEXT NOT NULL,
    bundle_id TEXT NOT NULL,
    rate_hz REAL NOT NULL,
    duration_s INTEGER NOT NULL DEFAULT 0,
    rhythms_s TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE waveforms (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    first_sample INTEGER NOT NULL,
    sign INTEGER NOT NULL,
    samples BLOB NOT NULL,
    PRIMARY KEY (recording, first_sample)
);
CREATE TABLE readings (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    time_s INTEGER NOT NULL,
    quality REAL NOT NULL,
    heart_rate_bpm REAL,
    respiratory_rate_bpm REAL,
    sdnn_ms REAL,
    rmssd_ms REAL,
    pnn50_percent REAL,
    systolic_low_mmhg REAL,
    systolic_high_mmhg REAL,
    diastolic_low_mmhg REAL,
    diastolic_high_mmhg REAL,
    whole TEXT NOT NULL,
    PRIMARY KEY (recording, time_s)
);
CREATE TABLE episodes (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    number INTEGER NOT NULL,
    rhythm TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    ended_by TEXT NOT NULL,
    confidence REAL NOT NULL,
    PRIMARY KEY (recording, number)
);
CREATE TABLE reports (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    made_utc TEXT NOT NULL,
    subject TEXT NOT NULL,
    html TEXT NOT NULL
);
