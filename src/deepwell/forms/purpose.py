"""What a form is for, and which button runs it.

Only search forms are ever submitted, so a form that may change something needs evidence to
count as one.
"""

from dataclasses import replace

from deepwell.forms.conditions import role_of
from deepwell.forms.grammar import words
from deepwell.forms.grammar.modifiers import is_general
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.matching import Words, name_words
from deepwell.forms.model import Purpose
from deepwell.forms.tokens import Button, Source, Widget

_CHANGES = Words("""
    delete* remove* destroy erase save* store add create insert edit buy purchase pay* donate
    order_now place_order checkout check_out cart basket bag wishlist bid vote* poll rate upload
    publish post approve reject archive confirm cancel accept agree enrol* apply_now book_now
    reserve install import transfer log_out logout sign_out signout log_off follow like share
    export download print lösch* entfern* speichern hinzufügen kaufen bestell* warenkorb abstimmen
    abmelden supprim* enregistrer ajout* achet* commander panier voter déconnex* elimin* borrar
    guardar añadir agregar comprar carrito votar excluir salvar adicionar carrinho salva aggiungi
    acquista carrello vota verwijder* opslaan toevoegen winkelwagen usuń zapisz dodaj kup koszyk*
    удал* сохран* добав* купить заказ* корзин* голос* выйти выход sil kaydet ekle
    删除 保存 添加 购买 购物车 投票 削除 購入 カート 삭제 저장 حذف حفظ מחק שמור
""")
_SENDS = Words("""
    send comment* reply contact* feedback message* enquir* inquir* tell_a_friend senden absenden
    abschicken kommentar* kontakt* nachricht envoyer commentaire* enviar comentari* mensaje invia
    verstuur* verzend* wyślij отправ* коммент* сообщени* 发送 留言 评论 送信
""")
_JOINS = Words("""
    subscri* unsubscribe newsletter* sign_up signup register registration join create_account
    mailing_list alert alerts notify abonn* registrier* inscri* suscri* assin* cadastr* iscri*
    aanmelden inschrijv* подпис* регистр* зарегистр* 订阅 注册 登録
""")
_LOGS_IN = Words("""
    login log_in logon log_on signin sign_in password* passwd forgot* anmeld* einloggen connexion
    connecter iniciar_sesión entrar accedi inloggen zaloguj войти вход 登录 ログイン
""")
_FILTERS = Words("""
    filter* filtr* refine narrow browse results sort* locate verify verification lookup* directory
    consult* anzeigen afficher mostrar фильтр* показать подобрать 筛选 絞り込
""")
_PROCEEDS = Words("""
    go ok submit apply show view display list get run check update continue next refresh los weiter
    anwenden valider appliquer ir aplicar vai applica toon применить 确定
""")
_SIDESTEPS = Words("""
    reset* clear* help tips advanced close back previous more less options calendar toggle expand
    new_search modify hide zurücksetzen leeren hilfe erweitert* effacer réinitialiser annuler
    avancée limpiar limpar avanzad* annulla wissen wyczyść сброс* очист* расширен* 重置 清除 クリア
""")
_SETTINGS = Words(
    "lang language* locale currency theme skin style qty quantity coupon promo* voucher"
)
_EMAIL = Words("email* e_mail mail courriel correo")


def _spelled(*names: str | None) -> str:
    return " ".join(word for name in names for word in name_words(name or ""))


def _face(button: Button) -> str:
    """What a button says, or for an icon, what its markup calls it."""
    readable = any(map(str.isalpha, button.text))
    return button.text if readable else _spelled(button.title, button.name, button.markup)


def _is_risky(button: Button) -> bool:
    face = _face(button)
    if _CHANGES.occur_in(face) or _LOGS_IN.occur_in(face):
        return True
    sends = _JOINS.occur_in(face) or _SENDS.occur_in(face)
    return sends and not words.SEARCH.start(face)


def _merit(button: Button) -> int:
    """3 for "Search", 2 for "Filter", 1 for "Go" or any other plain submit button, else 0."""
    face, submits = _face(button), button.type in ("submit", "image")
    if button.type == "reset" or _SIDESTEPS.occur_in(face) or _is_risky(button):
        return 0
    if words.SEARCH.occur_in(face):
        return 3 if button.type != "link" or len(face) < 16 else 0
    if button.type == "link":
        return int(_PROCEEDS.make_up(face))
    if words.SEARCH.occur_in(_spelled(button.name, button.markup.partition(" ")[0])):
        return 3 if submits or _PROCEEDS.occur_in(face) else 0
    if _FILTERS.occur_in(face):
        return 2 if submits or _PROCEEDS.occur_in(face) or _FILTERS.make_up(face) else 0
    return int(submits or _PROCEEDS.start(face))


def submit_button(source: Source) -> Button | None:
    """The likeliest search button; of equals, the one that ends the longest run of controls."""
    served: dict[Button, int] = {}
    run, last = 0, None
    for piece in source.pieces:
        if isinstance(piece, Widget):
            run, last = run + piece.shown, piece
        elif isinstance(piece, Button) and (merit := _merit(piece)):
            # A wrapping form holds buttons that have nothing to do with its controls.
            beside = last is not None and piece.box.distance(last.box) < 300
            named = merit > 1 or _PROCEEDS.occur_in(_face(piece))
            if named or beside or len(source.buttons) == 1:
                served[piece] = run
                run = 0 if merit > 1 else run
    return max(
        served,
        key=lambda b: (b.shown, _merit(b), b.type != "link", _PROCEEDS.start(_face(b)), served[b]),
        default=None,
    )


def split_login(source: Source) -> list[Source]:
    """A form that wraps a page may hold a login box beside a search. They are two forms."""
    password = next((w for w in source.widgets if w.type == "password"), None)
    if not password or not any(_merit(button) > 1 for button in source.buttons):
        return [source]
    pieces = source.pieces
    at = pieces.index(password)
    start = next((i for i in range(at - 1, -1, -1) if _ends_run(pieces[i])), -1) + 1
    end = next((i for i in range(at, len(pieces)) if _ends_run(pieces[i])), at) + 1
    earlier = [i for i in range(start, at) if isinstance(pieces[i], Widget)]
    start = earlier[-2] + 1 if len(earlier) > 1 else start
    closing = pieces[end - 1]
    if isinstance(closing, Button) and _merit(closing) > 1:
        end = at + 1
    rest = [*pieces[:start], *pieces[end:]]
    if not any(isinstance(piece, Widget) for piece in rest):
        return [source]
    return [replace(source, pieces=pieces[start:end]), *split_login(replace(source, pieces=rest))]


def _ends_run(piece: object) -> bool:
    return isinstance(piece, Button) and (piece.type != "link" or _LOGS_IN.start(piece.text))


def purpose_of(source: Source, readings: list[Reading], submit: Button | None) -> Purpose:
    types = [widget.type for widget in source.widgets]
    faces = [_face(b) for b in source.buttons if b.type not in ("link", "reset")]
    address = _spelled(source.markup, source.action.partition("?")[0].rpartition("//")[2][-60:])
    if "password" in types:
        typed = sum(it.kind == "text" for it in readings)
        joins = types.count("password") > 1 or typed > 3 or _JOINS.occur_in(*faces[:1])
        return "signup" if joins else "login"
    if readings and _searches(source, readings, submit, address):
        return "search"
    if _LOGS_IN.occur_in(*faces, address):
        return "login"
    if "textarea" not in types and _JOINS.occur_in(*faces, address):
        return "signup"
    if _CHANGES.occur_in(*faces) and not _SENDS.occur_in(*faces, address):
        return "action"
    if "textarea" in types or _SENDS.occur_in(*faces, address):
        return "contact"
    return "signup" if any(map(_asks_email, readings)) else "action"


def _asks_email(reading: Reading) -> bool:
    typed = reading.kind == "text"
    return typed and (reading.first.type == "email" or _EMAIL.occur_in(*reading.clues))


def _searches(source: Source, readings: list[Reading], submit: Button | None, address: str) -> bool:
    merit = _merit(submit) if submit else 0
    # A menu of commands makes even a harmless button dangerous.
    menus = [it for it in readings if it.kind == "enum" and "action" in it.first.name_text.split()]
    if merit < 3 and any(_CHANGES.start(label) for it in menus for label in it.labels):
        return False
    if merit > 1:
        return True
    pressable = [b for b in source.buttons if b.type not in ("link", "reset")]
    risky = [button for button in pressable if _is_risky(button)]
    method = (submit and submit.method) or source.method
    named = source.landmark or words.SEARCH.occur_in(address) or _FILTERS.occur_in(address)
    has_box = any(is_general(it) or it.first.type == "search" for it in readings)
    # With no button of ours to press, Enter would press the first.
    if risky and not submit and (risky[0].type != "button" or not has_box):
        return False
    if any(it.first.type == "file" for it in readings):
        return False
    commands = [value for name, value in source.hidden if name.lower().endswith(("action", "cmd"))]
    intents = (address, _spelled(*commands))
    if any(kind.occur_in(*intents) for kind in (_CHANGES, _SENDS, _JOINS, _LOGS_IN)):
        return named or (has_box and method == "get")
    if named or has_box or words.SEARCH.occur_in(_spelled(*commands)):
        return True
    if any(it.first.type == "textarea" for it in readings):
        return False
    if all(_SETTINGS.occur_in(it.first.name_text) for it in readings):
        return False
    texts = [text.text for text in source.texts if not text.link and len(text.text) < 80]
    told = words.SEARCH.occur_in(*texts) or _FILTERS.occur_in(*texts)
    if any(map(_asks_email, readings)):
        invites = _JOINS.occur_in(*texts) or _SENDS.occur_in(*texts) or _LOGS_IN.occur_in(*texts)
        return told and not invites and not risky
    if method == "get":
        return True
    if risky:
        return False
    typed = any(not it.first.toggles for it in readings)
    titled = words.SEARCH.occur_in(source.page_title) or _FILTERS.occur_in(source.page_title)
    return any(map(_narrows, readings)) or (typed and (told or titled))


def _narrows(reading: Reading) -> bool:
    """Whether it has a shape that only a search has."""
    has_any = reading.first.lists and any(map(words.EVERY.start, reading.labels[:1]))
    return (
        has_any
        or bool(reading.scopes)
        or role_of(reading) != "filter"
        or words.SEARCH.occur_in(*reading.clues)
        or _FILTERS.occur_in(reading.first.name_text)
    )
