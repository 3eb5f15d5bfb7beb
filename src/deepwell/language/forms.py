"""The words and patterns that forms use in captions, options and control names.

Each list mixes all languages. To add a language, add its words to the lists here and in `actions`.
"""

import re

from deepwell.language.matching import WordList, words_of
from deepwell.language.regex import regex

SEARCH = WordList("""
    search* find lookup look_up query quicksearch sitesearch such* finden recherch* cherch* trouver
    busca* busque* pesquis* procur* cerca ricerca trova zoek* søg* søk* sök sökning hae haku etsi
    szuka* wyszuk* hled* vyhled* hľada* keres* caut* ara arama cari tìm поиск* найти искать пошук*
    шукати знайти търс* pretra* traži αναζητ* بحث ابحث البحث جستجو חיפוש חפש खोज* ค้นหา 搜索 搜尋
    查询 查詢 检索 檢索 検索 검색 조회 búsqueda* cercar išči iskanje otsi* ieško* paieška meklē*
    pencarian sorgula* leita 探す
""")
KEYWORD = WordList("""
    keyword* key_word* q qs qt kw s term terms words phrase fulltext full_text free_text all_text
    stichwort* suchbegriff* freitext volltext* mot_cle mots_cles palabra* palavra* parol* trefwoord*
    ключев* 关键 關鍵 キーワード suchwort* zoekterm* zoekwoord* sökord søgeord søkeord hakusana*
    kulcssz* anahtar_kelime* kluczow* klíčov* kata_kunci từ_khóa λέξεις 키워드 검색어 フリーワード
    word
""")
FILLER = WordList("""
    for the a an by in of or and your enter type here text string box field site this all our
    website value de la le un une votre su nach der oder ou
""")
GENERAL = WordList("quick global simple basic general live instant fast free einfache")
_ANY = """
    all any every* both either don_t_care no_preference no_limit no_filter no_restriction anytime
    alle alles beliebig* tous tout toutes todos todas todo cualquier* qualquer tutti tutte qualsiasi
    alla kaikki wszystk* vše* összes tümü hepsi все всі любой любая любые الكل הכל 全部 所有 すべて
    전체 toute tutto všechn* všetk* tüm toate semua tất_cả svi sve visi kõik dowoln* indifférent
    indiferente egal όλ* всички الجميع 全て 不限
"""
ANY_OPTION = WordList(_ANY)
# As an option with a value of its own, each of these may also be a real choice.
ANY = WordList(f"{_ANY} none minden mind")
PROMPT = WordList("""
    select choose pick please enter type search wähle* auswähl* bitte choisi* sélection* tapez
    saisi* entrez selecc* elige elija selecion* escolh* digite selezion* scegli kies wybierz välj
    vælg выбер* введите 请选择 選択 velg valitse vyberte zvolte zadejte válassz* seçin* alege* pilih
    chọn wpisz inserisci digita introdu* ingres* escrib* eingeben επιλέξτε оберіть 输入 請選擇 入力
    선택 입력
""")
ADVICE = WordList("""
    ctrl strg cmd shift_key hold_down leave_blank left_blank leave_empty separated commas wildcard
    wildcards asterisk joker platzhalter
""")
BY = WordList("by por par per nach op по podle według")

FILTER = WordList("filter* filtr* фильтр*")
NARROWING = WordList("filter* filtr* фильтр* refine narrow browse results par por per nach")
RESULTS = WordList("""
    result* matches found showing ergebnis* treffer résultat* risultat* wyniki результат*
""")
QUERY_ECHO = WordList("""
    you_searched your_search_for results_for sie_suchten ergebnisse_für résultats_pour
    resultados_para resultados_de risultati_per resultaten_voor вы_искали
""")
# English only: verbs that a key leaves out, and labels that the lists above would misjudge.
KEY_PREFIXES = ("select", "choose", "enter", "please")
NONE_OR_BOTH = regex("none|both", re.I)
REPORTS = regex("report ", re.I)
# The names of hidden inputs that tell the server what to do.
COMMAND_SUFFIXES = ("action", "cmd")
COMMAND_NAMES = (*COMMAND_SUFFIXES, "command", "do", "op", "task", "mode", "act")
# A remark in brackets, an example, an address or a note such as "optional".
ASIDE = regex(
    r"^[(\[].*[)\]][.:]?$|^\W*(e\.g\b|eg[:.]|ex[:.]|i\.e\b|z\. ?b\.|example|for example|например"
    r"|p\. ?ej\b|ej[:.]|es[:.]|bijv\.|np\.|t\.ex\b|f\.eks\b|ejemplo|exemplo|exemple"
    r"|beispiel|例[:：)）])|^https?://\S*$|^\S{1,3} [-–—~]$|^\W*(optional|required|help)\W*$",
    re.I,
)
# "1-20 of 356", "Cart: 0 items", "Hello! Sign in".
STATUS = regex(
    r"\d\D+\d+\D+\d|\d (of|von|de|di|sur|из|/) \d|[:：] ?\d|\w! \w|\d{3}"
    r"|\b\d+ (result|match|item|hit|record)",
    re.I,
)

# Dates and ranges. A list named *_NAME is for the names of controls.
DATE_FORMAT = regex(
    r"\b([dmyjta])\1+[-/. ]([dmyjta])\2+\b|\b(дд|мм|гггг)[-/.]|^\d{1,4}[-/.]\d\d?[-/.]\d{2,4}$",
    re.I,
)
# Chinese, Japanese and Korean write the unit after its box.
DATE_SUFFIXES = "年月日년월일"
QUANTITY_NAME = regex(r"(?<!up)(?<!vali)(?<!candi)date|datum|price|year|amount")
LOW_NAME = regex(r"min|from|start|begin|after|lower|low|von|inicio|desde|debut|\bgte?\b")
HIGH_NAME = regex(r"max|to|end|before|until|thru|high|upper|bis|stop|fim|hasta|fin|\blte?\b")
DAY = WordList("day dd d dy tag jour día giorno dag dzień den день 日 päivä gün ngày 일")
MONTH = WordList("""
    month mm m mon mo monat mois mes mese maand månad måned miesiąc месяц 月 kuukausi měsíc hónap
    tháng 월
""")
YEAR = WordList("""
    year yyyy yy y yr jahr année año anno jaar år rok год aaaa jjjj 年 vuosi év yıl năm tahun 년
""")
MONTH_NAMES = WordList("""
    jan* feb* mar* apr* may jun* jul* aug* sep* oct* nov* dec* mär* mai* okt* dez* fév* avr* juin
    juil* août ene* abr* mayo ago* dic* set* out* gen* mag* giu* lug* ott* mei maj янв* фев* мар*
    апр* май мая июн* июл* авг* сен* окт* ноя* дек* 月 mrt sty* lut* kwi* cze* lip* sie* wrz* paź*
    lis* gru* led* únor* břez* dub* květ* červ* srp* září říj* pros* tammi* helmi* maalis* huhti*
    touko* kesä* heinä* elo* syys* loka* joulu* ocak şubat nisan haziran temmuz ağustos eylül ekim
    kasım aralık 월
""")
DATE = WordList("""
    date* datum fecha дата даты datepicker* hasdatepicker calendar 日期 日付 날짜 tarih* päivämäärä
    dato tanggal ημερομην*
""")
LOW = WordList("""
    from min minimum start* begin* after since between low lower lowest earliest gte fr von ab
    zwischen de du depuis entre desde da dal dalla van vanaf fra från od mínimo от с від من 从 開始
    anfang* início inicial inizio début fom alkaen başlangıç dari από từ начал* 從 开始 부터 시작
    above nuo
""")
HIGH = WordList("""
    to max maximum end ending before until till through thru high upper highest latest lte bis à au
    jusqu* hasta até al alla tot til do máximo fin до по إلى 至 到 終了 ende enddat* endjahr stop
    final fim fine eind* slut* tom asti bitiş sampai hingga έως μέχρι đến конец оконч* 结束 截止
    まで 까지 종료 below iki
""")
LEADING_IN = WordList("within between from than of by in last past priced since before after")
AND = WordList("and und et y e en og och i и ile ja és")
QUANTITY = WordList("""
    date* year* price* cost amount age size number no range period time salary rent mileage area
    weight length rating score volume page* min max yyyy datum jahr* preis* prix année fecha precio
    año preço prezzo anno prijs cena цен* дат* год* 价格 日期 価格 data pris* hinta ár fiyat* preț
    τιμή harga giá rok év vuosi jaar år yıl tahun 年 가격
""")
PLACE = WordList("""
    origin* orig destination* dest city airport* station* place location address currency language
    lang sender recipient pickup dropoff checkin checkout check_in check_out depart* return* arriv*
    postcode zip town plz ort stadt ville ciudad cidade città plaats
""")

TRAVEL = WordList("""
    depart* return* leaving outbound passenger* adult* hinflug abfahrt départ salida fly* flight*
    travel* going rückflug reisende* erwachsene* retour aller voyageur* ida vuelta pasajero*
    andata ritorno vertrek avgang avresa retur voksen vuxna вылет* отправлен* пассажир*
""")
IDENTIFIER = WordList(
    "no nr number num id code phone zip ssn docket case citation nummer numéro номер"
)

# Operators, scopes, sort orders and page sizes.
OPERATOR_VALUE = regex(
    r"and|or|not|all|any|eq|[gl]te?|like|before|after|between"
    r"|.*\b(exact|phrase|contain|begins|starts|equal|bool|(all|any) ?words).*"
)
OPERATOR_FLAG_NAME = regex(
    r"exact|fuzz|phrase|soundex|phonetic|regex|pattern|wildcard|operator|whole ?word|full ?text"
    r"|case ?(in)?sens|\bstem|^match|(title|subject)s? ?only"
)
SORT_NAME = regex(r"\border(?!s| ?(type|status|state|no|num|id|date))")
DIRECTION_NAME = regex(r"\b(dir|direction|order)$")
SCOPE_NAME = regex(r"(search ?)?(field|column|by)( ?\d+)?")
KIND_NAME = regex(r"(type?|field|tipo)$")
MATCHING = WordList("""
    exact* phrase* contain* begins starts starting beginning ends_with start_with begin_with equal*
    all_words any_word* all_terms any_term* all_the_words any_of all_of these_words the_words
    these_terms all_keywords any_keyword* boolean regex* regular_expression wildcard* fuzzy
    sound_alike sounds_like soundex similar_words approximate* spelling* plural* word_form* inflect*
    proximity ähnlich* phonetic* phonic stemming synonym* whole_word* case_sensitive match_case
    partial substring natural_language exakt* genau* enthält beginnt wörter wortanfang contient
    commence mots expression contiene palabras palavras frase parole esatt* exata woorden bevat
    слов* фраз* точн* содержит начинается 精确 模糊 包含 一致 sinonim* sinónim* unscharf* trunk*
    wortteil* alle_begriffe allen_begriffen einem_begriff égal* exacte comienza empieza igual contém
    começa contenga inizia uguale begint woord zin ord orden fras indeholder inneholder innehåller
    börjar begynder begynner præcis nøyaktig sanat sana sisältää alkaa täsmä* tarkka słow* słów
    fraz* wyrażenie dokładn* zawiera zaczyna slov* přesn* obsahuje začíná szó szavak* pontos
    kifejezés tartalmaz* kelime* içer* başla* cuvint* cuvânt* conține riječ* λέξ* φράση ακριβ*
    περιέχει містить равно kata frasa chính_xác cụm_từ các_từ 精確 前方 完全 含む 始まる 終わる 일치
    포함 مطابق* sensitive insensitive stem entire_word* part_of_word* wortende ganzes_wort
    klingt_wie
""")
COMPARING = WordList("""
    before after since between newer older earlier later greater less more_than at_least at_most
    over under above below vor nach avant après antes después prima dopo до после больше меньше
    antérieur* postérieur* supérieur* inférieur* anterior* posterior* depois mayor menor maior
    größer kleiner älter neuer voor na tussen zwischen entre før före efter etter ennen jälkeen
    przed před előtt után önce sonra ранее позднее 以前 以降 以后 以上 以下 이전 이후 mindestens
    höchstens au_moins au_plus al_menos almeno minstens новее старше nieuwer ouder nowsze starsze
""")
LOGIC = WordList("""
    and or not all any is but und oder nicht et ou sauf y o niet и или не e non não en of og och
    eller ikke inte ja tai ei i lub oraz nie nebo és vagy ve veya değil dan atau και ή 并且 或者
    不含 与 或 非 かつ または 그리고 또는
""")
OR = WordList("or oder ou oppure eller lub albo nebo vagy veya tai или 或 或者 または 또는")
YES = WordList("yes ja oui sí sim да tak ano igen evet")
NO = WordList("no nein non não нет nie ne nem nej nee hayır")
POLARITY = WordList("""
    only include* exclude* don not must should without with nur ohne mit sans avec sin con t do is
    isn equals equal to
""")
OPERATOR_NAME = WordList("""
    op oper operator* operateur operador* bool* match* logic* conj* compar* fuzz* andor mode modus
    verkn* trunc* precision
""")
FIELDS = WordList("""
    title* author* keyword* subject* isbn issn upc ean sku doi publisher abstract description* name
    names surname artist* actor* director* composer album song* track label series fulltext text
    anywhere everywhere field* content contents body headline* number id call_number address owner
    username email phone tag tags word words index citation titel* autor* verfasser schlagw* stichw*
    verlag freitext titre* auteur* sujet éditeur título* materia assunto editor* titolo soggetto
    tytuł заголов* назван* автор* текст* 标题 题名 作者 タイトル 著者 제목 byline creator imprint
    shelfmark classification party docket person* körperschaft* signatur systematik reihe feld*
    champ* cote campo* campi tema palabra* velden onderwerp uitgever trefwoord* forfatter*
    författare emne* ämne* tittel felt* fält tekijä* nimeke asiasana* temat* hasło wydawca název
    předmět pole szerző cím tárgy* yazar eser_adı başlık konu yayınevi titlu subiect naslov judul
    pengarang penerbit subyek subjek tiêu_đề nhan_đề tác_giả nội_dung τίτλ* συγγραφ* θέμα заглави*
    тема издател* назва عنوان العنوان المؤلف 篇名 书名 書名 題名 主题 主題 关键词 摘要 责任者 出版社
    出版者 件名 全文 서명 저자 출판사 주제 내용 performer editor illustrator inventor everything
    lyrics resum* zusammenfassung summary samenvatting sender
""")
ATTRIBUTES = WordList("""
    category categories subcategory type make model brand manufacturer region state county country
    city location area price range year genre language size color colour department topic format
    condition gender bedrooms bathrooms beds baths property industry sector kategorie rubrik marke
    modell hersteller preis bundesland catégorie marque modèle région prix ville pays categoría
    marca modelo provincia precio tipo modello regione prezzo estado cidade categorie merk kategoria
    marka kategori категория марка модель регион город
""")
FIELD = WordList("fields felder champs campos campi velden felter fält pola pole поля alanlar 字段")
# Catalogues give their fields these codes, whatever their language.
FIELD_CODES = WordList("ti au su kw pb ab tit aut sub subj any_field allfields")
SCOPE_CAPTION = WordList("""
    search_by search_in search_on search_field* search_within look_in find_by searchby searchin
    searchfield field fields column index suchen_in suchfeld rechercher_dans rechercher_par
    buscar_por buscar_en cerca_in cerca_per искать_в suche_in suchkriteri* zoeken_in zoek_op
    pesquisar_por pesquisar_em szukaj_w hledat_v søg_i søk_i sök_i 检索字段 検索項目 검색항목
""")
WITHIN = WordList("in im dans en nel nella nei em no na i v ve w в у по by par por")
SCOPE_FLAG = WordList("""
    title* description* fields full_text fulltext titel* beschreibung* volltext titre* título*
    descripci* descriç* titol* tytu* opis* заголов* назван* описани* titre omschrijving* beskriv*
    popis* leírás* açıklama* 标题 タイトル 제목 全文
""")
DISPLAY = WordList("show display view format output layout anzeige* affich* mostrar")
SORT = WordList("""
    sort* order_by orderby ordering ordered_by order_results arrange rank_by reihenfolge tri trier
    ordenar orden ordem ordina* ordonn* rendez* řadit sırala* сортир* упорядоч* 排序 並び 정렬
    rangier* järjest* lajittel* řazení seřadit zoradiť urut* sắp_xếp ταξινόμ* ترتيب 表示順 排列
""")
RANKING = WordList("""
    relevan* pertinen* rilevanza newest oldest popul* popol* cheapest lowest highest best_match
    bestsell* most_recent a_z z_a alphabetic* neueste* älteste* beliebt* récent* recientes nieuwste
    nyast nyeste lägsta högsta laveste najnowsze trafność релевант* популярн* 相关度 新着 人気 최신
    low_to_high high_to_low
""")
GROUPING = WordList("group* gruppier* agrupar группир*")
DIRECTION = WordList("""
    asc desc ascend* descend* increasing decreasing reverse* aufsteigend absteigend croissant*
    décroissant* crescente decrescente oplopend aflopend rosnąco malejąco возраст* убыв* 升序 降序
    昇順 降順 ascendente descendente creciente decreciente stigende stigande faldende fallande
    synkende nouseva laskeva vzestupn* sestupn* növekvő csökkenő artan azalan crescător descrescător
    cresc descresc αύξουσα φθίνουσα обратн* umgekehrt* invers* 오름차순 내림차순
""")
_PERIODS = """
    days weeks months years hours minutes tage wochen monate jours mois días meses jahre ans
    semaines años dias anos giorni дней
"""
PERIODS = WordList(_PERIODS)
UNITS = WordList(f"""
    {_PERIODS} km mi mile* kilomet* m cm mm kg g lb lbs kb mb gb byte* sq ft feet acres hectares usd
    eur gbp kilomètres meilen км m2 qm ha sqm sqft kr zł kč руб chf hp ps cc
""")
PAGE_SIZE = WordList("""
    per_page perpage page_size pagesize rpp a_page results_to* max_results number_of_results
    pro_seite par_page por_página per_pagina na_stronie на_странице 每页 表示件数 per_sida per_side
    pr_side na_stronę na_stránku oldalanként sivulla sayfa_başına на_страницу 每頁 페이지당
""")
PAGE = WordList("page seite página pagina страниц* 页")
PER_PAGE = regex(r"\d+ ?\w{0,8} ?/ ?(page|seite|página|页)", re.I)
_RESULT_COUNT = "results hits rows records items entries show display limit num count"
RESULT_COUNT, RESULT_COUNT_NAME = WordList(_RESULT_COUNT), WordList(f"{_RESULT_COUNT} size")

# The labels of checkboxes.
SWITCH = WordList("""
    include* exclude* show hide display search with without has use remember enable match mit ohne
    auch avec sans inclure con sin incluir com sem senza met zonder bez с без показ*
""")
STATES = WordList("""
    open closed new used active inactive current past male female men women sale rent buy neu
    gebraucht neuf occasion nuevo usado novo nuovo usato full_time part_time fulltime parttime
    permanent temporary contract internship freelance available reserved borrowed sold pending
    published unpublished monday tuesday wednesday thursday friday saturday sunday books articles
    journals news videos images audio houses apartments flats land petrol diesel electric hybrid
    manual automatic
""")
ONLY = WordList("""
    only nur uniquement seulement solo somente apenas alleen endast kun tylko только bare vain pouze
    jen csak sadece doar hanya μόνο тільки лише のみ 仅 只显示
""")

# How a condition bears on the columns of the results.
LOWER_BOUND = WordList("""
    from min minimum after since at_least greater more_than over above newer later von ab mindestens
    depuis après desde vanaf
""")
UPPER_BOUND = WordList("""
    to max maximum before until at_most less under below older earlier bis höchstens avant hasta tot
""")
START, END = (
    WordList("start begin beginning earliest lowest"),
    WordList("end latest highest through"),
)
NAME = WordList(
    "name title titel nom titre nombre título nome titolo naam название наименование 名称"
)
NO_COLUMN_NAME = WordList("""
    from to min max minimum maximum after before since until between greater less more than at least
    most is the of by range filter search select date von bis
""")
LAYOUT = WordList("display view output layout show as mode style description results result")
VIEWS = WordList(
    "list grid map table tiles cards chart calendar simple basic advanced help karte liste"
)
# Buttons that may open more of a search interface, and those that open something else.
MORE_FILTERS = WordList("""
    filter* filtr* фильтр* 筛选 絞り込 refine advanced more_options search_options more_criteria
    erweitert* avancée avanzad* avançad* расширен*
""")
FILTER_NOUNS = WordList("filter* filtr* фильтр* condition* criteri* rule bedingung* critère* 条件")
MORE = WordList("more all mehr alle plus más altri meer еще")
NO_FILTER = WordList("""
    clear* reset* apply hide close columns density view theme language* settings account profile
    menu navigation help about info information actions notifications zurücksetzen sprache langue
    idioma
""")
# Beside a filter's heading stand commands such as "Clear selection" and "Show more".
_CLEAR = """
    clear reset deselect unselect uncheck zurücksetzen löschen effacer réinitialiser borrar limpiar
    limpar azzera wissen rensa nulstil wyczyść очистить сбросить 清除 クリア
"""
CLEAR = WordList(_CLEAR)
PANEL_COMMANDS = WordList(f"""
    {_CLEAR} remove expand collapse toggle hide close more less fewer apply ok go help mehr weniger
    hilfe moins aide más menos ayuda mais meer minder więcej ещё свернуть развернуть 更多 收起 展开
    确定
""")
PANEL_PARTS = WordList("""
    all show see view filter* filtr* selection* section option* this alle anzeigen auswahl tout voir
    ver todo*
""")
EMPTY_LIST = WordList("no nothing empty start keine aucun* sin nessun* geen нет 暂无 无")
PAGE_NUMBER = regex(
    r"((go|jump) ?to( page)?|(current |select |enter )?page( (no|number|input|select))?"
    r"|seite|página)( \d+)?( of \d+( pages?)?)?"
)
GROUP_BY = WordList("group_by group_on grouped grouping gruppier* agrupar группир*")


def core_words(caption: str) -> tuple[str, ...]:
    """Return the words that name an attribute, in the singular: `Filter by states` gives state."""
    lists = (FILLER, PROMPT, ANY, SEARCH, MORE_FILTERS, MORE)
    words = (w for w in words_of(caption) if not any(each.has(w) for each in lists))
    named = (word for word in words if not word.isdigit() and word not in ("show", "open"))
    return tuple(re.sub(r"(?<=..)(ies|(?<=[sx])es|(?<![su])s|y)$", "", word) for word in named)


def without_bounds(caption: str) -> str:
    """Return a caption without the words for an end of a range: `Issued from` gives issued."""
    lists = (NO_COLUMN_NAME, LOWER_BOUND, UPPER_BOUND, START, END)
    return " ".join(w for w in words_of(caption) if not any(each.has(w) for each in lists))
