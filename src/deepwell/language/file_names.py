"""Words that browsers put in the names of saved files."""

# "Web page, complete" keeps a page's frames and pictures in NAME_files, in the user's language.
ASSET_FOLDER_SUFFIXES = (
    "files", "dateien", "fichiers", "archivos", "arquivos", "file", "bestanden", "pliki",
)  # fmt: skip
