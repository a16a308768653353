from lmde_core.corpus.data_notes import FILES_UNREAD, TIER_MISSING, WORDS_REMOVED


def test_a_note_gives_back_its_fields_whatever_the_names_hold():
    fields = {"count": "1,200", "tier": "“words in {A} (1)”", "sessions": "a. b, c in d"}
    assert WORDS_REMOVED.read(WORDS_REMOVED.write(**fields)) == fields


def test_a_stored_note_is_read_by_its_own_form_only():
    note = "2 files could not be read: a.eaf, b.eaf."
    assert FILES_UNREAD.read(note) == {"count": "2 files", "files": "a.eaf, b.eaf"}
    assert TIER_MISSING.read(note) is None
    assert FILES_UNREAD.read("The table could not be read: it is empty.") is None
