"""Words that speak of documents. They rank a link, and the site's reply decides."""

from deepwell.language.matching import WordList
from deepwell.language.regex import regex

_DOWNLOAD = """
    download* pdf herunterladen télécharg* descarg* baixar scarica* pobierz stáhnout stiahnuť
    letölt* ladda_ner last_ned hent lataa descarcă indir preuzmi* prenesi unduh* tải скачать
    завантажити изтегли λήψη 下载 下載 ダウンロード 다운로드 تحميل تنزيل הורדה ดาวน์โหลด
"""
DOWNLOAD = WordList(_DOWNLOAD)
DOCUMENT = WordList(f"""
    {_DOWNLOAD} document* doc docs docid dl file files filename fileid attach* getfile* getdoc*
    viewdoc* showdoc* viewfile* showfile* blob* bitstream* enclosure* annex* appendix fulltext
    full_text dokument* datei* anlage anlagen anhang anhänge unterlage* fichier* pièce* archivo*
    fichero* adjunto* anexo* arquivo* ficheiro* allegat* bestand* bijlage* plik* załącznik* soubor*
    příloh* fájl* melléklet* bilag* vedlegg liite* liittee* tiedosto* asiakirj* fișier* belge*
    dosya* lampiran документ* файл* вложени* έγγραφ* αρχείο συνημμέν* 附件 文件 文档 添付 ファイル
    書類 첨부 파일 مرفق* ملف קובץ מסמך
""")
DATA_FORMAT = WordList("csv* tsv xls* excel* spreadsheet* tableur")
EXPORT = WordList("""
    export* esport* eksport* izvoz* vie_tiedot dışa_aktar* ekspor xuất экспорт* выгруз* експорт*
    εξαγωγή 导出 匯出 エクスポート 書き出 내보내기 تصدير ייצוא ייצא ส่งออก
""")
# What a link may do with a file of rows, other than to give the list.
OTHER_USE = WordList("""
    import* template* sample example schedul* queue* vorlage modèle plantilla импорт* 导入
""")
OTHER_FORMAT = WordList("pdf json xml rss atom zip sql bibtex ris docx kml ical ics")
# How a line below a file's rows starts if it only says where and when they were made.
FOOTNOTE = WordList("""
    source* note notes generated exported created printed downloaded copyright quelle stand erstellt
    exportiert généré exporté fuente generado fonte bron źródło источник
""")
# How a title of any length says that it is a file: "Judgment of 3 May (PDF, 120 KB)".
FORMAT_NOTE = regex(r"(?i)[(\[][^()\[\]]*\b(?:pdf|docx?|xlsx?|\d+ ?[km][bo])\b[^()\[\]]*[)\]]")
# Verbs that also name the folders in which sites keep their files.
FOLDER_NAME = regex(r"(?i)upload|publish|archive|request")
# Names of a field whose address is a picture that the row shows, and no link.
PICTURE = WordList("thumb* image* img src picture* photo* logo icon avatar cover")
