"""Words that hint at a control's part in a pattern. Layout decides; these only help."""

from deepwell.forms.matching import Words

SEARCH = Words("""
    search* find lookup look_up query quicksearch sitesearch such* finden recherch* cherch* trouver
    busca* busque* pesquis* procur* cerca ricerca trova zoek* søg* søk* sök sökning hae haku etsi
    szuka* wyszuk* hled* vyhled* hľada* keres* caut* ara arama cari tìm поиск* найти искать пошук*
    шукати знайти търс* pretra* traži αναζητ* بحث ابحث البحث جستجو חיפוש חפש खोज* ค้นหา
    搜索 搜尋 查询 查詢 检索 檢索 検索 검색 조회
""")
KEYWORD = Words("""
    keyword* key_word* q qs qt kw s term terms words phrase fulltext full_text free_text all_text
    stichwort* suchbegriff* freitext volltext* mot_cle mots_cles palabra* palavra* parol*
    trefwoord* ключев* 关键 關鍵 キーワード
""")
FILLER = Words("""
    for the a an by in of or and your enter type here text string box field site this all our
    website value de la le un une votre su nach der
""")
EVERY = Words("""
    all any every* both none no_preference alle alles beliebig* tous tout toutes todos todas todo
    cualquier* qualquer tutti tutte qualsiasi alla kaikki wszystk* vše* összes tümü hepsi
    все всі любой любая любые الكل הכל 全部 所有 すべて 전체
""")
PROMPT = Words("""
    select choose pick please enter type search wähle* auswähl* bitte choisi* sélection* tapez
    saisi* entrez selecc* elige elija selecion* escolh* digite selezion* scegli kies wybierz välj
    vælg выбер* введите 请选择 選択
""")

RESULTS = Words("""
    result* matches found showing ergebnis* treffer résultat* risultat* wyniki результат*
""")

# Dates and ranges.
DAY = Words("day dd d dy tag jour día giorno dag dzień den день 日")
MONTH = Words("month mm m mon mo monat mois mes mese maand månad måned miesiąc месяц 月")
YEAR = Words("year yyyy yy y yr jahr année año anno jaar år rok год aaaa jjjj 年")
MONTH_NAMES = Words("""
    jan* feb* mar* apr* may jun* jul* aug* sep* oct* nov* dec* mär* mai* okt* dez* fév* avr* juin
    juil* août ene* abr* mayo ago* dic* set* out* gen* mag* giu* lug* ott* mei maj
    янв* фев* мар* апр* май мая июн* июл* авг* сен* окт* ноя* дек* 月
""")
DATE = Words("date* datum fecha дата даты datepicker* hasdatepicker calendar 日期 日付 날짜")
LOW = Words("""
    from min minimum start* begin* after since between low lower lowest earliest gte fr von ab
    zwischen de du depuis entre desde da dal dalla van vanaf fra från od mínimo от с від من 从 開始
""")
HIGH = Words("""
    to max maximum end ending before until till through thru high upper highest latest lte bis à
    au jusqu* hasta até al alla tot til do máximo fin до по إلى 至 到 終了
""")
AND = Words("and und et y e en og och i и")
QUANTITY = Words("""
    date* year* price* cost amount age size number no range period time salary rent mileage area
    weight length rating score volume page* min max yyyy datum jahr* preis* prix année fecha precio
    año preço prezzo anno prijs cena цен* дат* год* 价格 日期 価格
""")
PLACE = Words("""
    origin* orig destination* dest city airport* station* place location address currency language
    lang sender recipient pickup dropoff checkin checkout check_in check_out depart* return* arriv*
""")

TRAVEL = Words("depart* return* leaving outbound passenger* adult* hinflug abfahrt départ salida")
IDENTIFIER = Words(
    "no nr number num id code phone zip ssn docket case citation nummer numéro номер"
)

# Modifiers.
MATCHING = Words("""
    exact* phrase* contain* begins starts starting beginning ends_with start_with begin_with equal*
    all_words any_word* all_terms any_term* all_the_words any_of all_of these_words the_words
    these_terms all_keywords any_keyword* boolean regex* regular_expression wildcard* fuzzy
    sound_alike sounds_like soundex similar_words approximate* spelling* plural* word_form*
    inflect* proximity ähnlich* phonetic* phonic stemming synonym* whole_word* case_sensitive
    match_case partial substring natural_language exakt* genau* enthält beginnt wörter wortanfang
    contient commence mots expression contiene palabras palavras frase parole esatt* exata woorden
    bevat слов* фраз* точн* содержит начинается 精确 模糊 包含 一致
""")
COMPARING = Words("""
    before after since between newer older earlier later greater less more_than at_least at_most
    over under above below vor nach avant après antes después prima dopo до после больше меньше
""")
LOGIC = Words("""
    and or not all any is but und oder nicht et ou sauf y o niet и или не
""")
OPERATOR_NAME = Words("op oper* bool* match* logic* conj* compar* fuzz* andor")
FIELDS = Words("""
    title* author* keyword* subject* isbn issn upc ean sku doi publisher abstract description* name
    names surname artist* actor* director* composer album song* track label series fulltext text
    anywhere everywhere field* content contents body headline* number id call_number address owner
    username email phone tag tags word words index citation titel* autor* verfasser schlagw*
    stichw* verlag freitext titre* auteur* sujet éditeur título* materia assunto editor* titolo
    soggetto tytuł заголов* назван* автор* текст* 标题 题名 作者 タイトル 著者 제목
""")
SCOPE_CAPTION = Words("""
    search_by search_in search_on search_field* search_within look_in find_by searchby searchin
    searchfield field fields column index suchen_in suchfeld rechercher_dans rechercher_par
    buscar_por buscar_en cerca_in cerca_per искать_в
""")
SCOPE_FLAG = Words("""
    title* description* fields full_text fulltext titel* beschreibung* volltext titre* título*
    descripci* descriç* titol* tytu* opis* заголов* назван* описани*
""")
DISPLAY = Words("show display view format output layout anzeige* affich* mostrar")
SORT = Words("""
    sort* order_by orderby ordering ordered_by order_results arrange rank_by reihenfolge tri trier
    ordenar orden ordem ordina* ordonn* rendez* řadit sırala* сортир* упорядоч* 排序 並び 정렬
""")
GROUPING = Words("group* gruppier* agrupar группир*")
DIRECTION = Words("""
    asc desc ascend* descend* increasing decreasing reverse* aufsteigend absteigend croissant*
    décroissant* crescente decrescente oplopend aflopend rosnąco malejąco возраст* убыв*
    升序 降序 昇順 降順
""")
UNITS = Words("""
    km mi mile* kilomet* m cm mm kg g lb lbs kb mb gb byte* sq ft feet acres hectares days weeks
    months years hours minutes usd eur gbp tage wochen monate jours mois días meses
""")
PAGE_SIZE = Words("""
    per_page perpage page_size pagesize rpp a_page results_to* max_results number_of_results
    pro_seite par_page por_página per_pagina na_stronie на_странице 每页 表示件数
""")
RESULT_COUNT = Words("results hits rows records items entries show display limit num count size")
SWITCH = Words("""
    include* exclude* show hide display search with without has use remember enable match
    mit ohne auch avec sans inclure con sin incluir com sem senza met zonder bez с без показ*
""")
ONLY = Words("only nur uniquement seulement solo somente apenas alleen endast kun tylko только")
