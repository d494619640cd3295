"""Builds PDFs for tests."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf(line, pages=1, strokes=0, **encryption):
    """Returns a PDF whose pages all show the line, after that many strokes. They share one small compressed stream."""
    writer, content = PdfWriter(), DecodedStreamObject()
    content.set_data(b"0 0 m 9 9 l S\n" * strokes + f"BT /F1 12 Tf 20 50 Td ({line}) Tj ET".encode())
    shared = writer._add_object(content.flate_encode())
    font = _dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for _ in range(pages):
        writer.add_blank_page(200, 99).update(
            _dictionary(Contents=shared, Resources=_dictionary(Font=_dictionary(F1=font)))
        )
    if encryption:
        writer.encrypt(**encryption)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def endless_pdf():
    return pdf("Never", pages=300, strokes=50_000)


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
