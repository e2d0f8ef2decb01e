"""Subtitles and timed transcripts."""

import pytest
from corpora import segments
from file_writers import expected_segments, webvtt_file, write_text

import firth

FILM = (
    "1\r\n00:00:01,250 --> 00:00:03,900\r\n{\\an8}<i>Boats leave</i>\r\nthe harbour\r\n\r\n"
    "2\r\n00:00:04,000 --> 00:00:05,000\r\n[Music]\r\n\r\n"
    '00:00:05,000 --> 00:00:06,120\r\n<font color="red">before</font>\\hdawn.\r\n'
)


@pytest.mark.parametrize(("name", "encoding"), [("a.srt", "utf-8"), ("a.txt", "utf-16")])
def test_cues_join_into_running_text(name, encoding):
    write_text(name, FILM, encoding)
    assert segments(name) == expected_segments("boats leave the harbour before dawn")
    assert segments(name, segment="line") == expected_segments(
        "boats leave the harbour|before dawn"
    )


@pytest.mark.parametrize(
    ("cues", "words"),
    [
        (
            [
                " \nboats<00:00:00.600><c> leave</c>",
                "boats leave\n ",
                "boats leave\nbefore<00:00:02.700><c> dawn</c>",
                "before dawn\n ",
                "before dawn\nbefore dawn",
            ],
            "boats leave before dawn before dawn",
        ),
        (["a", "a\nb", "a\nb\nc", "b\nc\nd"], "a b c d"),
        (["No.", "No.", "No."], "no no no"),
        (["a\nb", "b\nc", "d", "e", "f"], "a b b c d e f"),
        (["a\n\nNOTE no\n\nSTYLE\n::cue {}", "<ruby>b<rt>no</rt></ruby> &amp; c"], "a b c"),
        (["One thing: a", "b", "Then: c"], "one thing a b then c"),
        (["(door\nslams)", "a (b)\n(c) d. (APPLAUSE)", "- e\n- (sighs) f"], "a b c d e f"),
        (
            ["MAN:\n(sighs) a", ">> ANN EK: B", "SEE THIS: C", "d", "e"],
            "a b see this c d e",
        ),
    ],
)
def test_each_spoken_word_counts_once(cues, words):
    write_text("a.vtt", webvtt_file(cues))
    assert segments("a.vtt") == [words.split()]


@pytest.mark.parametrize(
    "cues",
    [
        ["<v Ann Lee>a b</v>", "<v.loud Ann Lee>c</v>\n<v Bo>d e</v>", "<v Ann Lee>f g"],
        ["Ann Lee: a b", "Ann Lee: c", "Bo: d e", "Ann Lee: f g"],
    ],
)
def test_the_speaker_is_a_field_and_no_word(cues):
    write_text("a.vtt", webvtt_file(cues))
    assert segments("a.vtt") == expected_segments("a b c|d e|f g")
    assert set(firth.vocab("a.vtt", where="speaker=ann lee", min_count=1)) == set("abcfg")
