"""Words on the pages that come between a site's address and its results."""

from deepwell.language import paging
from deepwell.language.matching import WordList

_CONTINUES = WordList("""
    continue proceed fortfahren fortsetzen continuer poursuivre continuar prosseguir avançar
    seguir continua prosegui procedi doorgaan ga_door fortsätt fortsett fortsæt videre vidare
    jatka kontynuuj pokračovat pokračovať tovább continuă devam продолжить продовжити συνέχεια
    lanjut* המשך متابعة 继续 繼續 下一步 続ける 進む 계속
""")
# Alone, these only send the form. With an object they may hand something in: "Submit application".
SUBMITS = WordList("submit enter valider")
# Beside those that `actions` has for showing and for opening a record.
CHOOSES = WordList("""
    go ok get select choose use check see los auswählen wählen abrufen
    choisir sélectionner ir seleccionar elegir selecionar seleziona scegli vai kies kiezen
    selecteer välj hämta velg hent vælg valitse wybierz sprawdź vybrat kiválaszt* mutasd
    afișează seç göster выбрать 选择 選択 선택
""")
GOES_BACK = WordList("""
    back previous cancel change restart start_over start_again zurück abbrechen ändern retour
    précédent annuler volver atrás anterior cancelar voltar indietro annulla terug vorige
    annuleren tillbaka tilbake tilbage avbryt takaisin peruuta wstecz anuluj zpět vissza geri
    назад отмена 返回 上一步 取消 戻る 이전
""")
# What a form that begins with an address may be for, beside `actions.TRANSACTS`.
ORDERS = WordList("""
    order ordering book hire report reporting apply subscribe sign_up register_for register_to
    get_a_new reminder* anfordern demander
    bestell* melden meldung anmeld* buchen buchung beantragen commande* signaler signalement
    réserver inscription abonnement pedir pedido encargar denunci* incidencia pagar pago
    encomend* pagamento ordina* segnala* prenota* richiedi richiesta aanvraag aanvragen
    melding meld betal* beställ* felanmäl* anmäl* bestil* tilaa tilaus ilmoita zamów* zgłoś
    zgłoszeni* objedn* nahlásit megrendel* sipariş заказ* оплат* сообщить 注文 予約 订购 预约 주문
""")
AGREES = WordList("""
    agree accept acknowledge understand understood consent certify have_read akzeptier*
    zustimmen stimme einverstanden verstanden gelesen annehmen accepte accepter daccord
    d_accord compris acepto aceptar de_acuerdo entiendo entendido leído aceito aceitar
    concordo ciente accetto accetta acconsento akkoord accepteer accepteren godkänn*
    accepterar godta* aksepter* hyväksy* akceptuj* zgadzam souhlasím přijímám súhlasím
    elfogad* de_acord kabul prihvaćam согласен согласна соглашаюсь принимаю принять погоджуюс*
    αποδέχομαι αποδοχή συμφωνώ setuju đồng_ý أوافق موافق מסכים 同意 接受 承諾 동의
""")
DECLINES = WordList("""
    not no don_t disagree decline reject refuse cancel leave exit back nicht nein ablehnen
    abbrechen zurück pas non refuser annuler rechazar cancelar não recusar rifiut* annulla
    niet nee weiger* inte ikke nej nei avböj* en_hyväksy nie odrzuć nesouhlasím nem nu не нет
    δεν tidak 不同意 拒绝 しない 않
""")
TERMS = WordList("""
    terms_of terms_and terms_conditions the_terms these_terms our_terms following_terms
    disclaimer* conditions_of_use conditions_of_access agreement legal_notice
    nutzungsbedingung* nutzungshinweis* bedingungen haftungsausschluss
    conditions_d_utilisation conditions_générales avertissement términos condiciones
    aviso_legal termos condições termini condizioni voorwaarden gebruiksvoorwaarden villkor*
    användarvillkor* vilkår* bruksvilkår* käyttöeh* ehdot regulamin* warunki podmínk*
    podmienk* feltétel* termeni* koşullar* условия* соглашение умови όροι όρους ketentuan
    điều_khoản شروط תנאי 条款 免责 規約 免責 약관
""")
COOKIES = WordList("cookie* kakor eväste* ciasteczk* sütik* çerez* куки")
PRIVACY = WordList("""
    privacy partners tracking personalis* personaliz* datenschutz* privatsphäre confidentialité
    vie_privée privacidad* prywatno* integritet personvern yksityisyy* soukromí конфиденциальн*
""")


def leads_on(label: str) -> bool:
    """Return whether a button says "Next" or "Continue"."""
    return _CONTINUES.search(label) or bool(paging.NEXT.search(label.casefold()))
