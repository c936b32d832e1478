"""Small documents in each format."""

import docx

from tests.support.exports import write


def pdf(path, *pages):
    """A page with no text stands for a scanned one."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for text in pages:
        stream = (
            b"BT /F1 11 Tf 14 TL 50 740 Td "
            + b" ".join(b"(%s) '" % line.encode() for line in text.splitlines())
            + b" ET"
        )
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream))
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>"
        objects.append(page % len(objects))
    kids = b" ".join(b"%d 0 R" % number for number in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages))
    body = b"".join(b"%d 0 obj%s endobj\n" % each for each in enumerate(objects, 1))
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF")
    return path


def word(path, *parts):
    """A text is a paragraph, and a list a table's one row."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
        else:
            for cell, text in zip(document.add_table(1, len(part)).rows[0].cells, part, strict=True):
                cell.text = text
    document.save(path)
    return path


def mail(path, author, body):
    return write(
        path, f"From: {author} <a@example.org>\nSubject: Plans\nDate: Tue, 1 Dec 2026 10:00:00 +0000\n\n{body}\n"
    )
