"""Files, as people save them, become sections."""

import csv
import subprocess
import sys
import zipfile
from io import BytesIO, StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from bot.knowledge.reading import Unreadable, limits, read, read_html, read_path

PATH = r"C:\Games\my_saves\*.sav"


def sections(name, data):
    (manuscript,) = read(name, data.encode() if isinstance(data, str) else data).manuscripts
    return [(" > ".join(one.headings), one.text) for one in manuscript.sections]


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def scan():
    Image.new("L", (20, 20)).save(data := BytesIO(), "PDF")
    return data.getvalue()


def pdf_of(*pages, outline=(), password=None):
    """A page is its lines, or None for a scanned one. An outline entry is a title, a page and whether it is inner."""

    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, outer = PdfWriter(), None
    font = entries(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        if lines is None:
            writer.append(BytesIO(scan()))
            continue
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        stream.set_data(f"BT /F 12 Tf 50 700 Td {' 0 -20 Td '.join(f'({one}) Tj' for one in lines)} ET".encode())
        page[NameObject("/Resources")] = entries(Font=entries(F=font))
        page.replace_contents(stream)
    for title, number, is_inner in outline:
        entry = writer.add_outline_item(title=title, page_number=number - 1, parent=outer if is_inner else None)
        outer = outer if is_inner else entry
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(data := BytesIO())
    return data.getvalue()


def paragraph(text, style="", look=""):
    return f"<w:p><w:pPr>{style}</w:pPr><w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def docx_of(*body):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in {"Titel": "Title", "berschrift1": "heading 1"}.items()
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    parts = {"document": f"<w:body>{''.join(body)}</w:body>", "styles": styles, "numbering": numbering}
    return zip_of({f"word/{name}.xml": f"<w:{name} {space}>{xml}</w:{name}>" for name, xml in parts.items()})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi\n# A\na\n### B\nb\n## C\nc", [("", "Hi"), ("A", "a"), ("A > B", "b"), ("A > C", "c")]),
        ("A\n===\n\nB\n---\nb", [("A > B", "b")]),
        ("one\ntwo\n---\nthree", [("", "one\ntwo\n---\nthree")]),
        ("# A\n```sh\n# note\n**Why?**\na\\_b\n```", [("A", "```sh\n# note\n**Why?**\na\\_b\n```")]),
        ('---\ntitle: "FAQ"\ntags:\n  - x\n---\n# A\na', [("FAQ > A", "a")]),
        ("+++\ntitle = 'A'\n+++\n# A\na", [("A", "a")]),
        ("---\nQ: Why?\nA: So.\n---", [("", "---\nQ: Why?\nA: So.\n---")]),
        (
            "# F\n**Why?**\nSo.\n**How**?\nThus.\n\n**Never!**",
            [("F > Why?", "So."), ("F > How?", "Thus.\n\n**Never!**")],
        ),
        ("Q: Why?\nA: So.\nQuestion 2. How?\nA: Thus.", [("Why?", "A: So."), ("How?", "A: Thus.")]),
        ("Q: a key\n\n```\nQ: Why?\n```", [("", "Q: a key\n\n```\nQ: Why?\n```")]),
        ("1. **Why?**\n   So.", [("Why?", "   So.")]),
        ("<details><summary><b>Why?</b></summary>\n\nSo.", [("Why?", "So.")]),
        ("# Rules\n## No spam\n## No ads", [("Rules", "No spam"), ("Rules", "No ads")]),
        ("# [A](http://a.example) {#a}\n<!--\n# old\n-->\na", [("A", "a")]),
        ("\x1b[32mcafe\u0301\x1b[0m 25\xa0℃", [("", "caf\xe9 25 ℃")]),
        ("# __init__.py\na", [("__init__.py", "a")]),
        ("# 1\\. A\nsave\\_dir `a\\_b` C:\\\\Games", [("1. A", "save_dir `a\\_b` C:\\Games")]),
        (rf"{PATH} C:\_old \\nas .\.venv", [("", rf"{PATH} C:\_old \\nas .\.venv")]),
        ("# " + "a" * 400, [("a" * 299 + "…", "a" * 400)]),
    ],
)
def test_markdown(text, expected):
    assert sections("a.md", text) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_any_editor_saves_it(encoding, end):
    text = "# Café\nThe crème brûlée costs €5.\nsave\\_dir".replace("\n", end)
    assert sections("A.TXT", text.encode(encoding)) == [("Café", "The crème brûlée costs €5.\nsave\\_dir")]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>T</title><h2>A<a href='#a'>¶</a></h2><p>a<p># of players: 4", [("T > A", "a\n\n# of players: 4")]),
        (f"<p>{PATH} 1<b>4</b> 10<sup>3</sup> &lt;x&gt;", [("", f"{PATH} 14 10^3 <x>")]),
        ("<ol start=3><li>a<li>b<ul><li>c</ul></ol>", [("", "3. a\n4. b\n   - c")]),
        ("<p>a\n  b<br>c", [("", "a b\nc")]),
        ("<table><tr><td rowspan=2>1<br>2<td>a<tr><td>b", [("", "| 1 2 | a |\n| --- | --- |\n| 1 2 | b |")]),
        ("<pre># a\n  b_c</pre>", [("", "```\n# a\n  b_c\n```")]),
        ("<nav>x</nav><script>x</script><p hidden>x</p>a<i style='display: none'>x</i><footer>x</footer>", [("", "a")]),
        ("<title>T</title><main><p>Ask <span><b>why?</b></span> first", [("T", "Ask why? first")]),
        ("<div>x</div><main>a<!-- x --></main>x", [("", "a")]),
        ("<h3><button aria-controls=p>Why?</button></h3><div id=p hidden>So.</div>", [("Why?", "So.")]),
        ("<details><summary>Why?</summary>So.</details><p><b>How?</b><br>Thus.", [("Why?", "So."), ("How?", "Thus.")]),
        ("<a href='https://a.example/a_b'>A</a> <a href=b.html>B</a>", [("", "[A](https://a.example/a_b) B")]),
        ("<table><tr><td><h1>A</h1><p>a</p></td></tr></table>", [("A", "a")]),
        (
            "<table><thead><tr><th>Plan<th>Cost</thead><tbody><tr><td rowspan=2>Pro<td>5<tr><td>50</table>",
            [("", "| Plan | Cost |\n| --- | --- |\n| Pro | 5 |\n| Pro | 50 |")],
        ),
        ("<?xml version='1.0' encoding='latin-1'?><html><body>Zażółć gęślą</body></html>", [("", "Zażółć gęślą")]),
        ("<html><body><p>a</p></body></html><p>b</p>", [("", "a\n\nb")]),
    ],
)
def test_html(html, expected):
    assert sections("a.html", html) == expected
    assert read_html("a.html", html) == read("a.html", html.encode())


def test_word_keeps_headings_lists_and_tables_in_order():
    step = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    rows = "".join(f"<w:tr>{''.join(f'<w:tc>{paragraph(one)}</w:tc>' for one in row)}</w:tr>" for row in ("ab", "12"))
    data = docx_of(
        paragraph("Manual", '<w:pStyle w:val="Titel"/>'),
        paragraph("Saves", '<w:pStyle w:val="berschrift1"/>'),
        paragraph("Quit", step),
        paragraph("Copy", step),
        f"<w:tbl>{rows}</w:tbl>",
        paragraph("Where?", look="<w:b/>"),
        paragraph(PATH),
    )
    assert sections("a.docx", data) == [
        ("Manual > Saves", "1. Quit\n2. Copy\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("Manual > Saves > Where?", PATH),
    ]


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_has_pages_and_the_headings_of_its_outline(password):
    pages = ["Hello", "1.2 Shop", "Open daily."], ["Shut at 5.", "Refunds", "14 days."], None, ["Bye"]
    outline = ("Shop", 1, False), ("Refunds", 2, True), ("End", 4, False)
    result = read("a.pdf", pdf_of(*pages, outline=outline, password=password))
    assert [(one.page, one.headings, one.text) for one in result.manuscripts[0].sections] == [
        (1, (), "Hello"),
        (1, ("1.2 Shop",), "Open daily."),
        (2, ("1.2 Shop",), "Shut at 5."),
        (2, ("1.2 Shop", "Refunds"), "14 days."),
        (4, ("End",), "Bye"),
    ]
    assert result.left_out == ["a.pdf has pictures but no text on page 3."]


def test_running_headers_and_page_numbers_are_not_content():
    pages = ["Manual", "a", "7"], ["Manual", "b", "8"], ["Manual", "c", "9"], ["Manual", "It costs", "50"]
    assert [text for _, text in sections("a.pdf", pdf_of(*pages))] == ["Manual\na", "b", "c", "It costs\n50"]


WORDS = st.lists(st.sampled_from(["a,", "b;", '"c"', "1,5", "d\ne", PATH, "né"]), min_size=1, max_size=4).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans())
def test_a_sheet_comes_back_whatever_its_delimiter(pairs, delimiter, has_header):
    rows = [(f"{question}?", answer) for question, answer in pairs]
    csv.writer(file := StringIO(), delimiter=delimiter).writerows([("Question", "Answer")] * has_header + rows)
    expected = [(question.replace("\n", " "), answer) for question, answer in rows]
    assert sections("a.csv", file.getvalue().encode("utf-8-sig")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=;\nFrage;Antwort\nWie?;So, ja", [("Wie?", "So, ja")]),
        ("Our FAQ,,\n,,\nTopic,Answer,Question\nShop,So.,Why?", [("", "Our FAQ"), ("Why?", "So.\nTopic: Shop")]),
        ("Refunds,14 days\nWhy?,So.", [("Refunds", "14 days"), ("Why?", "So.")]),
        (",Why?,So.,\n,How?,Thus.,", [("Why?", "So."), ("How?", "Thus.")]),
        ("Item,Cost,Weight\nAxe,007,1.50", [("Axe", "Cost: 007\nWeight: 1.50")]),
    ],
)
def test_sheets_of_other_shapes(text, expected):
    assert sections("a.csv", text) == expected


def test_rows_without_an_answer_are_named():
    result = read("a.csv", b"Question,Answer\nWhy?,\n\nHow?,Thus.\nWhen?")
    assert result.left_out == ["a.csv has no answer in rows 2, 5."]


def test_a_zip_and_a_folder_keep_paths_pass_over_junk_and_name_what_is_left_out(tmp_path):
    files = {"en/faq.md": b"a", "dé/faq.md": b"b", "logo.png": b"x", "bad.pdf": b"x", "in.zip": zip_of({"a.md": "a"})}
    files |= dict.fromkeys(["__MACOSX/en/faq.md", ".git/HEAD", "en/.DS_Store", "~$a.docx", "Thumbs.db"], b"x")
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    result = read("docs.zip", zip_of(files))
    assert [(one.name, one.sections[0].text) for one in result.manuscripts] == [("dé/faq.md", "b"), ("en/faq.md", "a")]
    assert sorted(one.split()[0] for one in result.left_out) == ["bad.pdf", "in.zip", "logo.png"]
    assert read_path(tmp_path) == result
    assert read_path(tmp_path / "en" / "faq.md").manuscripts[0].name == "faq.md"
    with pytest.raises(Unreadable, match=r"gone\.md cannot be opened"):
        read_path(tmp_path / "gone.md")


def test_names_in_zips_from_windows_and_macos():
    data = zip_of({"en\\faq.md": "a", "cafXXX.md": "b"}).replace(b"cafXXX", "cafe\u0301".encode())
    assert [one.name for one in read("a.zip", data).manuscripts] == ["café.md", "en/faq.md"]


REFUSED = [
    *((f"a.{suffix}", b"", "no text") for suffix in ("md", "pdf", "docx", "csv", "html", "zip")),
    *((f"a.{suffix}", b" \n", "no text") for suffix in ("md", "csv", "html")),
    *((f"a.{suffix}", b"words", "damaged") for suffix in ("pdf", "docx", "zip")),
    ("a.html", b"<title>App</title><script>run()</script>", "no text"),
    ("a.html", b"<div>" * 5000 + b"a", "nested too deeply"),
    ("a.pdf", scan(), "scan"),
    ("a.pdf", pdf_of(["a"], password="secret"), "password"),
    ("a.pdf", pdf_of(["a"])[:200], "damaged"),
    ("a.doc", b"x", "old format"),
    ("a.docx", b"\xd0\xcf\x11\xe0", "old format"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ("a.xlsx", b"x", "as CSV"),
    ("a.exe", b"x", "not a kind of file"),
    ("a.txt", zip_of({"a": "a"}), "not text"),
    ("a.csv", b"Why?\nHow?", "two columns"),
    ("a.csv", b'Why?,So.\nHow?,"Thus\nWhen?,Now', "Row 2"),
    ("a.zip", zip_of({".hidden": "a"}), "no files"),
    ("a.zip", zip_of({"b.doc": "a"}), "b.doc is in Word's old format"),
    ("a.zip", zip_of({"b.md": "a"}, zipfile.ZIP_BZIP2), "Deflate"),
]


@pytest.mark.parametrize(("name", "data", "cause"), REFUSED, ids=[f"{name} {cause}" for name, _, cause in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read(name, data)
    assert name in str(refusal.value) and "\n" not in str(refusal.value)


LIMITED = [
    ("MAX_BYTES", "a.md", b"abc", "larger than"),
    ("MAX_BYTES", "a.zip", zip_of({"a.md": "a"}), "larger than"),
    ("MAX_CHARACTERS", "a.md", b"abc", "2 characters"),
    ("MAX_CHARACTERS", "a.pdf", pdf_of(["abc"]), "2 characters"),
    ("MAX_LINES", "a.csv", b"a,b\n" * 3, "2 lines"),
    ("MAX_PAGES", "a.pdf", pdf_of("a", "b", "c"), "2 pages"),
    ("MAX_DRAWING", "a.pdf", pdf_of("a"), "unpacked"),
    ("MAX_MARKUP", "a.html", b"abc", "formatting"),
    ("MAX_MARKUP", "a.docx", docx_of(paragraph("a")), "formatting"),
    ("MAX_TAGS", "a.html", b"<p>a" * 3, "elements"),
    ("MAX_FILES", "a.zip", zip_of(dict.fromkeys("abc", "a")), "2 files"),
    ("MAX_UNPACKED", "a.zip", zip_of(dict.fromkeys("abc", "a")), "unpacked"),
    ("MAX_ALL_CHARACTERS", "a.zip", zip_of(dict.fromkeys("abc", "a")), "2 characters"),
]


@pytest.mark.parametrize(("limit", "name", "data", "cause"), LIMITED, ids=[" ".join(one[:2]) for one in LIMITED])
def test_each_limit_is_kept(monkeypatch, limit, name, data, cause):
    assert read(name, data).manuscripts
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Unreadable, match=cause):
        read(name, data)


def test_no_parser_is_loaded_until_its_format_is_met():
    heavy = {"pypdf", "mammoth", "bs4", "lxml", "markdown_it", "semchunk", "httpx2", "numpy"}
    code = f"import sys, bot.knowledge.setup; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
