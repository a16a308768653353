import pytest

from lmde_core.corpus.arrangement import Arrangement
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.survey import survey_file
from lmde_core.corpus.uploads.following import follow_change
from tests.support import write_files


@pytest.mark.parametrize("row_name", ["d1", "d1.eaf"])
def test_a_session_keeps_its_settings_while_its_file_cannot_be_read(tmp_path, row_name):
    edits = Arrangement(sessions={"d1": {"swap": True}})

    def corpus(end):
        files = {
            "sessions.csv": f"session,file\n{row_name},nods.csv",
            "nods.csv": f"start,end,label\n1.5,{end},nod",
        }
        write_files(tmp_path, files)
        return Corpus([survey_file(name, (tmp_path / name).absolute) for name in files], edits)

    before, after = corpus(end=2.5), corpus(end=0.5)
    assert [session.name for session in before.sessions] == ["d1"]
    assert not after.sessions
    assert follow_change(edits, before, after).sessions == edits.sessions
