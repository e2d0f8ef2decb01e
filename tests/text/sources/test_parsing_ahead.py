"""Files that other processes parse give what they give in one process."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

import pytest
from file_writers import as_paragraphs, tei_file, web_page, write_docx, write_pdf, write_text
from prose import paragraphs

from firth._runtime.options import ResourceOptions
from firth._runtime.processes import map_in_processes
from firth.errors import FirthWarning, InputError, ResourceError
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.readers.settings import ReaderSettings
from firth.text.sources import parsing_ahead
from firth.text.sources.reader import CorpusReader


@pytest.fixture
def sent(monkeypatch):
    """Make any file worth sending. Return a list that gets what the workers return."""
    results = []

    def recording(*arguments):
        for result in map_in_processes(*arguments):
            results.append(result)
            yield result

    monkeypatch.setattr(parsing_ahead, "map_in_processes", recording)
    monkeypatch.setattr(parsing_ahead, "_SMALLEST_FILE", 0)
    monkeypatch.setattr(parsing_ahead, "_SMALLEST_CORPUS", 0)
    Path("books").mkdir()
    write_text("books/a.xml", tei_file(as_paragraphs(paragraphs(1))))
    write_text("books/b.html", web_page(as_paragraphs(paragraphs(2))))
    return results


def read_books(threads, memory=None):
    resources = ResourceOptions(threads=threads, memory=memory)
    reader = CorpusReader(ReadingOptions(), SelectionOptions(), resources, keeps_fields=True)
    _, documents = reader.open("books")
    return [document._replace(parts=list(document.parts)) for document in documents]


def test_workers_give_the_same_documents_and_warnings(sent):
    write_text("books/c.txt", "Plain text is read in its turn.")
    write_text("books/d.docx", "This is no Word file.")
    write_docx("books/e.docx", paragraphs(3))
    write_pdf("books/f.pdf", paragraphs(4))
    write_text("books/g.xml", '<corpus><text year="1990"><w>ett</w><w>ord</w></text></corpus>')
    with pytest.warns(FirthWarning) as alone:
        expected = read_books(threads=1)
    assert not sent
    with pytest.warns(FirthWarning) as with_workers:
        assert read_books(threads=2) == expected
    assert [result is not None for result in sent] == [True, True, False, True, True, True]
    assert [str(each.message) for each in with_workers] == [str(each.message) for each in alone]


def test_a_fault_in_a_file_is_reported_as_in_one_process(sent):
    write_text("books/c.xml", tei_file("<p>Unclosed"))
    with pytest.raises(InputError, match=r"c\.xml, line 3: broken XML"):
        read_books(threads=2)
    assert sent[-1] is None


def test_a_readers_warning_comes_back_from_the_worker(monkeypatch):
    def read_with_warning(*_):
        parsing_ahead.warn("a page is missing.")
        return iter(())

    monkeypatch.setattr("firth.text.readers.publications.tei.read_tei", read_with_warning)
    write_text("a.xml", tei_file(""))
    parsed = parsing_ahead._parse(Path("a.xml"), None, ReaderSettings(ReadingOptions()))
    with pytest.warns(FirthWarning, match="a page is missing"):
        assert list(parsed.replay()) == []


def test_a_text_that_is_too_long_is_not_gathered(monkeypatch):
    write_text("a.xml", tei_file(as_paragraphs(paragraphs())))
    settings = ReaderSettings(ReadingOptions())
    assert parsing_ahead._parse(Path("a.xml"), None, settings)
    monkeypatch.setattr(parsing_ahead, "_MOST_CHARACTERS", 100)
    assert parsing_ahead._parse(Path("a.xml"), None, settings) is None


def test_no_workers_start_where_memory_is_short_or_children_are_forbidden(sent, monkeypatch):
    assert len(read_books(threads=2, memory=500_000_000)) == 2
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert len(read_books(threads=2)) == 2
    assert not sent


def test_a_worker_that_dies_gives_a_clear_error():
    with pytest.raises(ResourceError, match="Pass --threads 1"):
        list(map_in_processes(os._exit, [(1,)], 1))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot block a signal")
def test_a_worker_is_deaf_to_ctrl_c_from_its_start():
    (blocked,) = map_in_processes(signal.pthread_sigmask, [(signal.SIG_BLOCK, [])], 1)
    assert signal.SIGINT in blocked
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
