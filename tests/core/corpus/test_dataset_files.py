import pytest

from lmde_core.corpus.arrangement import read_dataset_settings
from lmde_core.corpus.session_table import SessionRow, read_session_table
from lmde_core.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "session,listener,duration\na,Zoë,93.5\nb,,\n",
        "Session;Listener;Duration\r\na;Zoë;93,5\r\n;;\r\nb;NA;\r\n",
        "Our study, 2024\n\n SESSION \tlistener\tDuration (s)\na\t Zoë \t1:33.5\nb\n",
        'sep=,\n"session_id","listener","duration_ms",\n"a","Zoë","93500",\nb,,,\n',
    ],
)
def test_sessions_csv_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "sessions.csv").write_bytes(text.encode(encoding))
    assert read_session_table(tmp_path / "sessions.csv") == [
        SessionRow(name="a", duration=93.5, columns={"listener": "Zoë"}),
        SessionRow(name="b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,group\na,1", "column named “session”"),
        ("session,duration\na,long", "line 2: “long” is not a time"),
        ('session,duration\na,"1,234"', "line 2: the comma .* decimals or thousands"),
        ("session,duration\na,93,5", "line 2: 3 values under 2"),
        ("session,duration\na,93500", "line 2: a duration of 93500 s"),
        ("session,group\na,1\nA,2", "line 3: a second, different row"),
        ('session,group\na,"1\nb,2\n', "line 2: a quote is never closed"),
    ],
)
def test_unclear_sessions_csv_names_the_cause(tmp_path, text, cause):
    (tmp_path / "sessions.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_session_table(tmp_path / "sessions.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[target]\ntier = "a"\n[speaker]\nvisuals = ["b"]', "speaker.visuals: unknown key"),
        ('[target]\ntier = "a"\n[speaker]\nvisual = "A "', "cannot also be an input"),
        ("[target]\ntier = a", "line 2"),
    ],
)
def test_bad_dataset_toml_names_the_cause(tmp_path, text, cause):
    (tmp_path / "dataset.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dataset_settings(tmp_path / "dataset.toml")
