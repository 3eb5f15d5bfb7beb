"""What an extension, a media type and a file's first bytes say of its type."""

import mimetypes
from pathlib import PurePosixPath

PICTURE_EXTENSIONS = frozenset(
    {"jpg", "jpeg", "png", "gif", "tif", "tiff", "bmp", "webp", "heic", "svg"}
)
DOCUMENT_EXTENSIONS = PICTURE_EXTENSIONS | {
    "pdf", "doc", "docx", "odt", "rtf", "txt", "epub", "mobi", "azw3", "djvu", "xps", "ps", "msg",
    "eml", "xls", "xlsx", "xlsm", "ods", "csv", "tsv", "ppt", "pptx", "odp", "dwg", "dxf", "kml",
    "kmz", "zip", "7z", "rar", "tar", "gz", "tgz", "bz2", "xz", "mp3", "wav", "ogg", "m4a", "mp4",
    "mov", "avi", "webm",
}  # fmt: skip
"""A link with one of these is a document before the site is asked."""
TEXT_EXTENSIONS = ("txt", "csv", "tsv")
BINARY_EXTENSIONS = DOCUMENT_EXTENSIONS - {
    *TEXT_EXTENSIONS, "svg", "rtf", "ps", "eml", "dxf", "kml", "doc", "xls",
}  # fmt: skip
"""Those whose files are never text. Sites serve HTML as `doc` and `xls` on purpose."""
PDF_SIGNATURE = b"%PDF-"
HTML_EXTENSIONS = ("html", "htm")
HTML_TYPES = ("text/html", "application/xhtml+xml")

# Programs that serve files, whose names say nothing of what they serve.
_SCRIPT_EXTENSIONS = frozenset(
    {"php", "asp", "aspx", "ashx", "axd", "jsp", "jsf", "do", "action", "cfm", "cgi", "dll"}
)
_LONGEST_EXTENSION = 8
# The first extension of each is the usual one.
_SIGNATURES = {
    PDF_SIGNATURE: ("pdf", "ai"),
    b"\x89PNG": ("png",),
    b"\xff\xd8\xff": ("jpg", "jpeg"),
    b"GIF8": ("gif",),
}
# Python's own table lacks these before 3.14. The system's table would differ between machines.
_OFFICE = "application/vnd.openxmlformats-officedocument"
_MORE_TYPES = {
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
    f"{_OFFICE}.presentationml.presentation": "pptx",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/epub+zip": "epub",
    "application/rtf": "rtf",
    "application/gzip": "gz",
    "image/webp": "webp",
}
_UNKNOWN_EXTENSION = "bin"


def split_extension(name: str) -> tuple[str, str]:
    """Return a name's stem and its extension, which is in lower case, and empty if it has none."""
    extension = PurePosixPath(name).suffix[1:]
    is_short_word = extension.isascii() and extension.isalnum() and not extension.isdecimal()
    if not is_short_word or len(extension) > _LONGEST_EXTENSION:
        return name, ""
    return name.removesuffix(f".{extension}"), extension.lower()


def is_document_name(name: str) -> bool:
    return split_extension(name)[1] in DOCUMENT_EXTENSIONS


def is_script_name(name: str) -> bool:
    return split_extension(name)[1] in _SCRIPT_EXTENSIONS


def has_signature(start: bytes) -> bool:
    """Return whether a file's first bytes are those of a well-known type."""
    return start.startswith(tuple(_SIGNATURES))


def right_extension(named: str, media_type: str, start: bytes) -> str:
    """Return the extension by a file's first bytes, else the `named` one, else by its type."""
    for signature, extensions in _SIGNATURES.items():
        if start.startswith(signature):
            return named if named in extensions else extensions[0]
    return named or _extension_of_type(media_type)


def _extension_of_type(media_type: str) -> str:
    if media_type in _MORE_TYPES:
        return _MORE_TYPES[media_type]
    extension = mimetypes.MimeTypes().guess_extension(media_type, strict=False)
    return extension[1:] if extension else _UNKNOWN_EXTENSION
