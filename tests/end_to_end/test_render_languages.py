"""Any script prints, and the window, pictures and worksheets follow a gettext catalogue."""

import gettext
import os
import re
import shutil
import subprocess
import sys

import matplotlib.image
import numpy as np
import pytest
from conftest import ROOT

CATALOGUES = sorted((ROOT / "assets" / "translations").glob("*.po"))
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: fr\\n"\n\n'


@pytest.fixture
def titled(orrery, tmp_path):
    """The strip of a picture that holds this title, and nothing else."""

    def draw(title, **options):
        view = ["--no-text", "--centre", "1e3,0,0", "--text-scale", 3, "--size", "640x360"]
        result = orrery(
            "render", "kepler", *view, "--title", title, "--output", "a.png", "--force", **options
        )
        assert "No font" not in result.stderr
        return matplotlib.image.imread(tmp_path / "a.png")[:90, :, 1]

    return draw


@pytest.fixture
def latin_fonts_only(tmp_path):
    (tmp_path / "fonts.conf").write_text(
        "<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir>"
        f"<cachedir>{tmp_path}/cache</cachedir></fontconfig>"
    )
    return {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}


def inked_width(strip):
    return np.flatnonzero(strip.max(axis=0) > 0.3).max()


def test_arabic_is_joined_and_hebrew_runs_from_right_to_left(titled):
    assert inked_width(titled("ب" * 6)) < 0.7 * inked_width(titled("\u200c".join("ب" * 6)))
    forced_rightward = "\u202dםולש\u202c"
    assert np.array_equal(titled("שלום"), titled(forced_rightward))
    assert not np.array_equal(titled("שלום"), titled("םולש"))


@pytest.mark.parametrize(
    ("title", "font"), [("火星", "Noto Sans CJK"), ("मंगल", "Noto Sans Devanagari")]
)
def test_a_script_prints_or_its_missing_font_is_named(
    orrery, titled, latin_fonts_only, title, font
):
    assert not np.array_equal(titled(title), titled(title[::-1]))
    film = ["kepler", "--title", title, "--frames", 3, "--size", "320x180", "--output", "b.png"]
    result = orrery("render", *film, env={**os.environ, **latin_fonts_only})
    assert result.stderr.count(font) == 1


def test_a_language_without_its_font_is_not_shown_as_boxes(orrery, view, latin_fonts_only):
    picture = ["render", "kepler", "--language", "ja", "--output", "a.png"]
    assert "Noto Sans CJK" in orrery(*picture, status=2, env=os.environ | latin_fonts_only).stderr
    with view("kepler", LANGUAGE="ja", **latin_fonts_only) as window:
        assert "Noto Sans CJK" in window.last_message()
        assert window["language"] == "en"


def test_the_window_follows_the_locale_and_then_its_menu(view):
    with view("--lesson", "tides", size="1280x900", LANGUAGE="", LC_ALL="de_AT.UTF-8") as window:
        assert "Saturn" in window["caption"]
        assert "Staub" in window["caption"]
        assert "aschinell" in window.last_message()
        window.click("Panel", "Tab/View", "Language", "Language/ja")
        assert "土星" in window["caption"]
        assert "機械翻訳" in window.last_message()
        window.click("Language", "Language/en")
        assert "This ball of dust" in window["caption"]
    with view("kepler", "--language", "en", LANGUAGE="de") as window:
        assert window["language"] == "en"


def test_captions_print_any_script_within_their_card(orrery, tmp_path):
    def caption_of(words):
        (tmp_path / "mine.toml").write_text(f'[[step]]\nscene = "kepler"\ncaption = "{words}"\n')
        orrery("render", "mine.toml", "--output", "s.png", "--size", "640x360", "--force")
        return matplotlib.image.imread(tmp_path / "s-00000.png")[..., :3].min(axis=2) > 0.6

    # Question marks would be the same for both. There is no space at which to break the lines.
    first, second = caption_of("地球" * 40), caption_of("火星" * 40)
    rows, columns = np.nonzero(first != second)
    assert rows.max() - rows.min() > 25
    assert 550 < columns.max() < 635


def test_a_step_in_hebrew_starts_at_the_right(orrery, tmp_path):
    (tmp_path / "mine.toml").write_text('[[step]]\nscene="kepler"\ntitle="שמש"\ncaption="ירח"\n')
    orrery("render", "mine.toml", "--output", "s.png", "--size", "640x360")
    card = matplotlib.image.imread(tmp_path / "s-00000.png")[318:, :, 2] > 0.6
    assert card[:20].any()
    assert np.nonzero(card)[1].min() > 580


def test_a_long_caption_shrinks_to_fit_its_slide_or_is_refused(orrery, tmp_path):
    def slide(words, last, status=0):
        text = f'[[step]]\nscene = "kepler"\ncaption = "{"A planet goes round. " * words}{last}"\n'
        (tmp_path / "mine.toml").write_text(text)
        options = ["--output", "s.png", "--size", "640x360", "--force"]
        result = orrery("render", "mine.toml", *options, status=status)
        return result.stderr if status else matplotlib.image.imread(tmp_path / "s-00000.png")[300:]

    assert not np.array_equal(slide(90, "First"), slide(90, "Second"))
    assert "step 1 failed: its text is too long" in slide(600, "", status=1)


def test_the_script_takes_any_users_names_and_a_catalogue_with_a_byte_order_mark(tmp_path):
    (tmp_path / "mine.toml").write_text('description = "火星"\n[[body]]\nname = "Ut"\n')
    (tmp_path / "fr.po").write_text(HEADER + 'msgid "Ut"\nmsgstr "Do"\n', encoding="utf-8-sig")
    script = [sys.executable, ROOT / "scripts" / "translations.py"]
    subprocess.run([*script, "fr.po", "mine.toml"], cwd=tmp_path, check=True)
    for entry in ('\nmsgid "Ut"\nmsgstr "Do"', '\nmsgid "火星"'):
        assert entry in (tmp_path / "fr.po").read_text()


def test_a_users_catalogue_translates_their_lesson_and_the_rest_stays_english(orrery, tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[[step]]\nscene = "kepler"\nquestion = """How\n far?"""\nanswer = "So far."\n'
        'title = "Unsure"\n'
    )
    script = [sys.executable, ROOT / "scripts" / "translations.py"]
    subprocess.run([*script, "fr.po", "mine.toml"], cwd=tmp_path, check=True)
    assert 'msgid "How far?"\nmsgstr ""' in (tmp_path / "fr.po").read_text()
    entries = (
        'msgid "How far?"\nmsgstr ""\n"Jusqu\'où "\n"<b>\\"{9\\"?"\n\n'
        '#, fuzzy\nmsgid "Unsure"\nmsgstr "Incertain"\n#~ msgid "So far."\n#~ msgstr "Loin."\n'
    )
    (tmp_path / "fr.po").write_text(HEADER + entries, encoding="utf-8-sig", newline="\r\n")
    orrery("render", "mine.toml", "--language", "fr.po", "--output", "sheet.html")
    page = (tmp_path / "sheet.html").read_text()
    for expected in ('lang="fr"', 'Jusqu\'où &lt;b&gt;"{9"?', "Unsure", "So far.", "Answer key"):
        assert expected in page


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (b'msgid "a"\nmsgstr "\xe9"\n', "bad.po:5: this is not UTF-8"),
        (b'msgid "a"\nmsgstr "say "b""\n', "bad.po:5: a text must stand between two"),
        (b'msgid "a"\nmsgstr "b\n', "bad.po:5: a text must stand between two"),
        (b'msgid "a"\nmsgid "b"\nmsgstr "c"\n', "bad.po:5: each msgid must have one msgstr"),
        (b'msgid "a"\n', "bad.po:4: each msgid must have one msgstr"),
        (b'msgid "Saved {0}"\nmsgstr "{1}"\n', "bad.po:5: the translation of"),
        (b'msgid "a"\nmsgstr "b"\nmsgid "a"\nmsgstr "c"\n', "translated twice"),
        (b'title = "a"\n', "bad.po:4: msgid or msgstr was expected"),
    ],
)
def test_a_bad_catalogue_is_refused_with_its_line(orrery, tmp_path, entries, cause):
    (tmp_path / "bad.po").write_bytes(HEADER.encode() + entries)
    assert cause in orrery("view", "--language", "bad.po", status=2).stderr


def test_an_unknown_language_is_refused_with_those_that_there_are(orrery):
    assert "en, de, ja or a .po file" in orrery("view", "--language", "tlh", status=2).stderr


def numbers_in(text):
    return set(
        re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,\u00a0](?=\d{3}(?![.]\d))", "", text))
    )


@pytest.mark.parametrize("catalogue", CATALOGUES, ids=lambda path: path.stem)
def test_a_built_in_catalogue_has_every_text_with_its_numbers(tmp_path, catalogue):
    """The captions' numbers are tested against the runs in English alone."""
    updated = shutil.copy(catalogue, tmp_path)
    subprocess.run([sys.executable, ROOT / "scripts" / "translations.py", updated], check=True)
    compiled = tmp_path / "compiled.mo"
    subprocess.run(["msgfmt", "--output", compiled, updated], check=True)
    with compiled.open("rb") as file:
        texts = gettext.GNUTranslations(file)._catalog
    source = (tmp_path / catalogue.name).read_text()
    assert "#~" not in source
    assert len(texts) == source.count("\nmsgid ") > 1000
    for english, text in texts.items():
        assert numbers_in(english) <= numbers_in(text), english
