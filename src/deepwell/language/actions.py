"""Words that tell what a button or a form does."""

from deepwell.language.forms import SEARCH
from deepwell.language.matching import WordList

# The one list of verbs that change something. No control or link that says one is ever pressed.
_UNSAFE = """
    delete remove destroy erase save buy purchase pay payment donate order_now place_order checkout
    check_out vote upload publish approve reject confirm enrol enroll apply_now book_now log_out
    logout sign_out signout log_off löschen entfernen speichern hinzufügen kaufen bestellen
    abstimmen abmelden supprimer enregistrer ajouter acheter commander voter déconnexion eliminar
    elimina borrar guardar añadir agregar comprar votar excluir salvar adicionar salva aggiungi
    acquista vota verwijderen opslaan toevoegen usuń zapisz dodaj kup удалить сохранить добавить
    купить заказать выйти выход sil kaydet ekle legg_til lägg_till tilføj slett lagre spara 删除
    保存 添加 购买 投票 削除 購入 삭제 저장 حذف حفظ מחק שמור tallenna poista uložit smazat koupit
    mentés törlés köp kjøp køb simpan hapus lưu xóa αποθήκευση διαγραφή logoff sign_off signoff
    unsubscribe buy_now buynow add_to_cart add_to_basket add_to_bag addtocart addtobasket placeorder
    retire
"""
UNSAFE = WordList(_UNSAFE)
# A search button says none of these either. A link may: "archive", "Deleted items".
CHANGES = WordList(f"""
    {_UNSAFE} replace add create insert edit cart basket bag wishlist voting poll rate post archive
    cancel accept agree install import transfer follow like share export download print warenkorb
    panier carrito carrinho carrello winkelwagen koszyk* корзин* голос* 购物车 カート kosárba
    reserve renew bid delete* remove* save* pay* vote* enrol* lösch* entfern* bestell* supprim*
    ajout* achet* déconnex* elimin* verwijder* удал* сохран* добав* заказ*
""")
SENDS = WordList("""
    send comment* reply contact* feedback message* enquir* inquir* tell_a_friend senden absenden
    abschicken kommentar* kontakt* nachricht envoyer commentaire* enviar comentari* mensaje invia
    verstuur* verzend* wyślij отправ* коммент* сообщени* 发送 留言 评论 送信 skicka lähetä odeslat
    küld* gönder* trimite kirim gửi αποστολή 전송 보내기
""")
SIGNUP = WordList("""
    subscri* unsubscribe newsletter* sign_up signup register registration join create_account
    mailing_list alert alerts notify abonn* registrier* inscri* suscri* assin* cadastr* iscri*
    aanmelden inschrijv* подпис* регистр* зарегистр* 订阅 注册 登録 prenumer* tilmeld* zapisz_się
    regisztr* εγγραφή 가입 구독
""")
LOGS_IN = WordList("""
    login log_in logon log_on signin sign_in password* passwd forgot* anmeld* einloggen connexion
    connecter iniciar_sesión entrar accedi inloggen zaloguj войти вход 登录 ログイン logga_in
    logg_inn log_ind kirjaudu přihlásit belépés giriş 로그인
""")
FILTERS = WordList("""
    filter* filtr* refine narrow browse results sort* locate locator finder verify verification
    lookup* directory consult* фильтр* подобрать 筛选 絞り込
""")
GENERIC_SUBMIT = WordList("""
    go ok submit apply appli* get run check update continue next refresh los weiter anwenden valider
    ir aplica* vai toon применить 确定
""")
# The whole text of a popup's button that takes over what was chosen in it.
CONFIRMS = WordList("""
    ok apply done confirm select set filter filters search range dates übernehmen anwenden fertig
    valider appliquer aplicar aceptar applica toepassen применить 确定
""")
OPENS_RECORD = WordList("""
    view show detail* open more select info display full record read_more anzeigen ansehen mehr
    vollanzeige einzelheiten voir détail* afficher consulter fiche ver detalle* detalhe* ficha
    visualiza* consultar dettagli* vedi visualizza scheda bekijk* toon meer szczegół* zobacz pokaż
    więcej podrobnost* zobrazit více részletek megtekint* visa vis detalj* näytä lisätiedot detay*
    görüntüle подробн* просмотр* детальн* переглян* προβολή λεπτομέρειες 详情 查看 詳細 表示 상세
    보기 تفاصيل عرض
""")
# Verbs that switch something on or off, and that name no kind of record in an address.
_SWITCHES = """
    start stop restart spawn launch reboot shutdown kill toggle enable disable activate deactivate
    lock unlock reset revoke impersonate subscribe unfollow unwatch untrack execute trigger retry
    rerun upvote downvote withdraw
"""
SWITCHES = WordList(_SWITCHES)
# What a link on a record's page offers to do with it. A tab or a document says none of these.
COMMANDS = WordList(f"""
    {_SWITCHES} add new create edit modify update change copy clone duplicate move mark flag star
    track follow watch monitor like share bookmark favorite favourite notify remind reserve renew
    claim join accept agree cancel close reopen assign send submit make write reply rate bid run
    place archive borrow request varaa
    starten stoppen bearbeiten ändern kopieren merken vormerken verfolgen beobachten reservieren
    verlängern teilen senden démarrer arrêter lancer modifier copier suivre réserver partager
    envoyer iniciar detener editar modificar copiar seguir reservar compartir enviar acompanhar
    avvia modifica segui prenota condividi volg volgen bewerk bewerken wijzig reserveer uruchom
    edytuj śledź obserwuj zarezerwuj sledovat upravit följ følg seuraa запустить изменить
    редактировать следить отслеживать подписаться 启动 编辑 关注 編集 フォロー
""")
# Nouns that make a name of a verb before them, as in "Change history".
RECORD_PARTS = WordList("history log logs notice notices details information records")
CLEARS = WordList("clear reset cancel all filter filters zurücksetzen abbrechen effacer annuler")
ADDS = WordList("add new hinzufügen ajouter añadir agregar adicionar aggiungi добавить 添加")
NON_SUBMIT = WordList("""
    reset* clear* help tips advanced close back previous more less options calendar toggle expand
    new_search modify hide zurücksetzen leeren hilfe erweitert* effacer réinitialiser annuler
    avancée limpiar limpar avanzad* annulla wissen wyczyść сброс* очист* расширен* 重置 清除 クリア
""")
SETTINGS = WordList("""
    lang language* locale currency theme skin style qty quantity coupon promo* voucher styleid
""")
PREFERENCES = WordList("settings preferences prefs einstellungen paramètres ajustes настройки")
EMAIL = WordList("email* e_mail mail courriel correo")
SHOWS = WordList("""
    show view display list anzeigen zeige* afficher voir mostra* ver toon pokaż vis visa показ*
""")
COMMAND = WordList("action* bulk operation command selected aktion* acción ação azione действи*")
BULK = WordList("action actions bulk* batch selected selection aktion* acción ação azione действи*")
TRANSACTS = WordList("""
    renew* apply_for application_form request* complain* claim* update* change edit* settings
    preferences profile my_account survey* questionnaire petition* rsvp appointment* activat*
    redeem* transfer* withdraw* cancel* terminat* enrol* pay payment* checkout check_in report_a
    opt_out antrag beantrag* verlänger* änder* einstellungen demande renouvel* modifi* solicit*
    renov* заявк* заявлени* 申请 申込 申請 신청 reserv* booking*
""")
# What a public register or a catalogue is asked by.
REGISTER_KEYS = WordList("""
    licen* lic permit* certificate* case docket citation parcel folio isbn issn call_number author*
    judge* party_name plaintiff defendant attorney* inmate offender patent* trademark* entity
    business_name company_number charity profession* specialty aktenzeichen registernummer verfasser
    siren siret auteur expediente processo autor* sygnatura дела автор*
""")
PERSONAL = WordList("""
    your my phone* tel telephone mobile ssn social_security card iban account amount signature ihr
    ihre votre vos telefon* téléphone ваш*
""")
ONE_TIME_CODE = WordList("""
    otp totp 2fa mfa one_time verification_code authenticat* confirmation_code sms_code
""")
SUBMITS = WordList("submit continue next done finish weiter valider continuar")
# Verbs and things that start something even by GET, and that seldom title a search.
SIDE_EFFECT = WordList("""
    subscribe unsubscribe unsub opt_out optout opt_in sign_up signup rsvp vote poll redeem activate
    deactivate unlock check_in checkin check_me_in checkout add_to addtocart cart basket buy_now
    abonnieren abbestellen abmelden abstimmen einlösen einchecken aktivieren warenkorb abonner
    désabonner désinscri* voter activer panier suscribir* darse_de_baja votar canjear activar
    carrito resgatar descadastr* carrinho disiscriv* riscatta carrello afmelden uitschrijven
    inchecken inwisselen wypisz zagłosuj подписаться отписаться голосовать проголосовать
    активировать корзину 退订 取消订阅 兑换 值机 购物车 配信停止 カートに
""")
COMMAND_PARAMETER = WordList("action do op cmd task act mode command")
TOKENS = WordList(
    "coupon voucher gift_card gift_code redemption_code activation_code gutscheincode"
)


def may_act(*texts: str) -> bool:
    """Return whether a control with these texts may change or send something."""
    return any(words.search(*texts) for words in (CHANGES, LOGS_IN, SIGNUP, SENDS, SIDE_EFFECT))


def is_harmful(word: str) -> bool:
    """Return whether a folded word is a verb that deletes, buys, starts or stops something."""
    return UNSAFE.has(word) or SWITCHES.has(word)


def is_command(word: str) -> bool:
    """Return whether a folded word is a verb that may change something."""
    return UNSAFE.has(word) or COMMANDS.has(word)


def mentions_search(*texts: str) -> bool:
    return SEARCH.search(*texts) or FILTERS.search(*texts)
