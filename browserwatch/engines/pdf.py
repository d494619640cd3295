"""Extracts a PDF's text. A small file can take hours or gigabytes, so call it only in a sandbox process."""

import io
import logging

from browserwatch.model import limits
from browserwatch.model.errors import ReadError


def pdf_text(body: bytes) -> str:
    """Returns the text of all pages. A file that is encrypted only to restrict editing needs no password."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every defect that it works round
    pages, length = [], 0
    try:
        for number, page in enumerate(pypdf.PdfReader(io.BytesIO(body)).pages):
            pages.append(page.extract_text())
            length += len(pages[-1])
            if number >= limits.PDF_PAGES or length > limits.TEXT_CHARACTERS:
                break
        else:
            return "\n".join(pages)
    except MemoryError:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise ReadError("unsupported", "The PDF needs a password. Watch the page that links to it.") from None
    except pypdf.errors.LimitReachedError:
        raise ReadError("too_large", "The PDF unpacks to too much data. Watch a smaller one.") from None
    except Exception as error:  # a damaged file can raise nearly anything
        why = type(error).__name__
        raise ReadError("unsupported", f"The PDF is damaged ({why}). Watch the page that links to it.") from None
    raise ReadError("too_large", f"The PDF has over {limits.PDF_PAGES:,} pages or too much text. Watch a smaller one.")
