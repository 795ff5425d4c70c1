-- What version 2 adds. A recording that is stored with no row here gets one when it is first opened.
CREATE TABLE details (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    settings TEXT NOT NULL,
    findings TEXT NOT NULL
);
